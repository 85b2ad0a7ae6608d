"""What is in view, and the work of keeping the picture true to it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.errors import Cancelled
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.drawing import Artist
from hpst_desktop.scenes.framing import camera_for
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.raster import is_dense
from hpst_desktop.workbench.events import Event
from hpst_desktop.workbench.frames import Content, Frame, Outlook, compose, fetch
from hpst_desktop.workbench.items import Item
from hpst_desktop.workbench.jobs import Job, Jobs, Lane

_PAUSE_SECONDS = 0.3


class Viewer:
    """`changed` comes at once, for the controls. `drawn` comes when the picture has caught up."""

    def __init__(self, jobs: Jobs) -> None:
        self.changed, self.drawn, self.moved = Event(), Event(), Event()
        self.item: Item | None = None
        self.content: Content | None = None
        self.frame: Frame | None = None
        self.outlooks: dict[Item, Outlook] = {}  # by data set
        self.playing = False
        self._jobs, self._size = jobs, (800.0, 600.0)
        self._fetching, self._completing, self._drawing = Lane(jobs), Lane(jobs), Lane(jobs)
        self._artists = [Artist() for _ in range(3)]
        self._listed: tuple[object, list[str]] = None, []

    @property
    def outlook(self) -> Outlook:
        return self.outlooks.get(self.item.root, Outlook()) if self.item else Outlook()

    @property
    def look(self) -> Look:
        return self.outlook.look

    @property
    def steps(self) -> Sequence[int]:
        return self.item.steps if self.item else [0]

    @property
    def step(self) -> int:
        return self.item.nearest_step(self.outlook.step % len(self.item.root.steps)) if self.item else 0

    @property
    def fields(self) -> list[str]:
        """While a step awaits its default analysis, the list of the step before stands, and so does not flicker."""
        content, earlier = self.content, self._listed
        if content is None:
            return []
        return earlier[1] if earlier[0] is content.version and not content.complete else content.listed

    @property
    def behind(self) -> bool:
        return self._fetching.busy or self._drawing.busy

    @property
    def shows_a_vector(self) -> bool:
        """Other than the velocity."""
        flow = self.content.result.flow if self.content else None
        values = flow.fields.get(self.look.field) if flow else None
        return values is not None and values.shape[1:] in ((2,), (3,))

    def select(self, item: Item | None, field: str | None = None, **outlook: Any) -> None:
        if item is not self.item:
            self.item, self.content, self.playing = item, None, False
            self._fetching.clear()
        if item is None:
            self._artists = [Artist(artist.sharpness) for artist in self._artists]
            self._show(None)
        self._change(look=self._with_field(field or self.look.field), **outlook)

    def show_field(self, name: str) -> None:
        self._change(look=self._with_field(name))

    def restyle(self, **changes: Any) -> None:
        """Change some of the look. A slice across another axis starts in the middle, and is turned to."""
        if changes.get("slice", self.look.slice) != self.look.slice:
            camera = self.outlook.camera if changes["slice"] == "none" else None
            self._change(look=replace(replace(self.look, slice_at=None), **changes), camera=camera)
        else:
            self._change(look=replace(self.look, **changes))

    def rescale(self) -> None:
        """Take the colour range anew from the step in view."""
        for item in self.item.lineage if self.item else ():
            item.scales.held.pop(self.look.field, None)
        self.restyle(limits=())

    def go_to(self, step: int) -> None:
        self._change(step=step)

    def advance(self, by: int = 1) -> None:
        self.go_to(self.steps[(self.steps.index(self.step) + by) % len(self.steps)])

    def play(self, playing: bool) -> None:
        self.playing = playing and len(self.steps) > 1
        self._change()

    def compare(self, side_by_side: bool) -> None:
        self._change(side_by_side=side_by_side)

    def mark(self, **marks: Array | None) -> None:
        """Set or remove the `probe` or the `line`."""
        self._change(**marks)

    def resize(self, size: Pixels, sharpness: float) -> None:
        self._size = size
        for artist in self._artists:
            artist.sharpness = sharpness
        if self.outlook.camera:
            self.aim(self.outlook.camera)

    def aim(self, camera: Camera) -> None:
        if self.item:
            self.outlooks[self.item.root] = replace(self.outlook, camera=camera)
            self.moved.emit()
            if self.look.arrows or self.look.streamlines or (self.frame and is_dense(self.frame.main.surface)):
                self._draw()

    def reframe(self, *, whole: bool = False, square_on: bool = False) -> None:
        if self.frame:
            self.aim(camera_for(self.frame.main.flow, self.frame.look.slice, whole=whole, square_on=square_on))

    def push_slice(self, offset: Array) -> None:
        """Move the slice with a drag, given as lengths to the right and up."""
        frame, camera = self.frame, self.outlook.camera
        if frame and camera and frame.slice_bounds:
            axis = "xyz".index(frame.look.slice)
            seen = camera.axes[:2, axis]
            distance = offset @ seen / (seen @ seen) if seen @ seen > 0.04 else offset[1]
            at = frame.look.slice_at if self.look.slice_at is None else self.look.slice_at
            self.restyle(slice_at=float(np.clip(at + distance, *frame.slice_bounds)))

    def refresh(self) -> None:
        item, content, name = self.item, self.content, self.look.field
        if item is None:
            return
        if content is None or (content.version, content.step) != (item.version, self.step):
            self._fetch(name)
        elif not content.complete and not content.suffices_for(name):
            self._fetch(None)
        else:
            self._draw()

    def _complete(self) -> None:
        """The default analysis follows the picture and a pause, so that it delays neither that nor a drag in time."""
        if (content := self.content) and not (content.complete or self.playing or self._completing.busy):

            def work(job: Job) -> Content | None:
                time.sleep(_PAUSE_SECONDS)
                return fetch(content.item, content.step, None, job) if content is self.content else None

            self._completing.submit(f"Analysing {content.item.name}", work, self._take_complete)

    def _with_field(self, name: str) -> Look:
        same = name == self.look.field
        return self.look if same else replace(self.look, field=name, colours="auto", limits=(), level=None)

    def _change(self, **changes: Any) -> None:
        if self.item:
            self.outlooks[self.item.root] = replace(self.outlook, **changes)
        self.refresh()
        self.changed.emit()

    def _fetch(self, name: str | None) -> None:
        assert self.item
        title = f"{'Reading' if name else 'Analysing'} {self.item.name}"
        work = partial(fetch, self.item, self.outlook.step, name)
        self._fetching.submit(title, work, self._take, partial(self._fail, self.item))

    def _take(self, content: Content) -> None:
        if content.item is not self.item:
            return
        self.content = content
        if content.complete:
            self._listed = content.version, content.listed
        if content.complete and content.fields and self.look.field not in content.fields:
            self.outlooks[content.item.root] = replace(self.outlook, look=self._with_field(content.listed[0]))
        if (content.version, content.step) == (content.item.version, self.step):
            self.refresh()
        else:
            self._draw()  # a step that a drag has already left is still worth showing on the way
        self.changed.emit()

    def _take_complete(self, content: Content | None) -> None:
        if content and (content.item, content.version, content.step) == (self.item, content.item.version, self.step):
            self._take(content)
        elif not self._fetching.busy:
            self._complete()

    def _fail(self, item: Item, error: Exception) -> None:
        if item is not self.item:
            return
        self.playing, shown = False, self.frame
        if shown and shown.content.item is item and isinstance(error, Cancelled):
            self.outlooks[item.root] = replace(
                self.outlook, step=shown.content.step, look=self._with_field(shown.look.field)
            )
        elif shown and (shown.content.item, shown.content.step) != (item, self.step):
            self.content = None
            self._show(None)  # it would pass for the picture of what failed
        self._jobs.report(error)
        self.changed.emit()

    def _draw(self) -> None:
        if (content := self.content) and (content.complete or content.suffices_for(self.look.field)):
            work = partial(compose, content, self.outlook, self._artists, self._size)
            self._drawing.submit("Drawing", lambda _: work(), self._show, partial(self._fail, content.item))

    def _show(self, frame: Frame | None) -> None:
        if frame and (frame.content.item is not self.item or self.content is None):
            return
        if frame and self.outlook.camera is None and self.look.slice in ("auto", frame.look.slice):
            look = replace(self.look, slice=frame.look.slice)  # held, so that other steps are cut alike
            self.outlooks[frame.content.item.root] = replace(self.outlook, camera=frame.camera, look=look)
        self.frame = frame
        self.drawn.emit()
        self._complete()
