"""From an item's step to all that is shown of it. These functions block, and run in a job."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.plugin.result import Curve, Result
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.colours import Colouring, colouring
from hpst_desktop.scenes.drawing import Artist, Drawing, Layer, with_slice
from hpst_desktop.scenes.framing import camera_for
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.meshing import is_scattered_plane, triangles_of
from hpst_desktop.scenes.scales import colouring_of, drawable_fields, unit_of
from hpst_desktop.scenes.scene import arrange
from hpst_desktop.scenes.spread import Threshold
from hpst_desktop.workbench.items import Analysed, Item
from hpst_desktop.workbench.jobs import Job
from hpst_desktop.workbench.predictions import Designed, Predicted
from hpst_desktop.workbench.probing import line_curve, mark_layers, probed_rows

_MANY_POINTS = 50_000
_CLEANED = "velocity_validated"
_OVERVIEW = ("speed", "divergence", "vorticity", "above_threshold")


@dataclass(frozen=True, eq=False)
class Content:
    item: Item
    version: object
    step: int
    result: Result
    truth: Result | None  # what a prediction is compared with
    complete: bool  # with the default analysis, which costs more than reading and so comes later
    caption: str
    _colourings: dict[tuple[int, str], Colouring] = field(default_factory=dict)

    @cached_property
    def fields(self) -> list[str]:
        return drawable_fields(self.result)

    @cached_property
    def listed(self) -> list[str]:
        """The fields in the order that they are wanted, with those that the default analysis is about to give."""
        coming = _OVERVIEW if "speed" in self.fields and not self.complete else ()
        first = self.result.fields if isinstance(self.item, Analysed) else ["speed", "error", *_OVERVIEW, "pressure"]
        components = (x for x in self.fields if x.rpartition(".")[0] in first)
        return list(dict.fromkeys([*(x for x in first if x in self.fields or x in coming), *components, *self.fields]))

    @cached_property
    def summary(self) -> str:
        flow = self.result.flow
        assert flow is not None
        text, invalid = f"{len(flow):,} {flow.location}, {flow.dimension}D", np.count_nonzero(~flow.valid)
        return f"{text}, {invalid:,} invalid" if invalid else text

    def suffices_for(self, name: str | None) -> bool:
        """Whether the field can be shown without the default analysis, beside the truth if there is one."""
        awaited = self.truth is not None and name in _OVERVIEW and name not in drawable_fields(self.truth)
        return name in self.fields and not awaited

    def colouring(self, result: Result, name: str) -> Colouring:
        key = id(result), name
        if key not in self._colourings:
            for oldest in list(self._colourings)[:-3]:
                del self._colourings[oldest]
            self._colourings[key] = colouring_of(result, name)
        return self._colourings[key]


@dataclass(frozen=True, eq=False)
class Outlook:
    """How a data set, and all that was made from it, is being looked at."""

    step: int = -1
    look: Look = field(default_factory=Look)
    camera: Camera | None = None
    probe: Array | None = None
    line: Array | None = None  # its two ends
    side_by_side: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    content: Content
    look: Look  # with the slice decided
    camera: Camera
    drawings: Sequence[Drawing]
    main: Drawing  # the one of the item's own field
    probed: Sequence[tuple[str, ...]]
    sample: Array | None  # where the probed sample lies
    line: Curve | None
    marks: dict[str, Layer]  # the probe and the line
    threshold: Threshold | None

    @property
    def slice_bounds(self) -> tuple[float, float] | None:
        """How far the slice can move, if one is shown."""
        if not self.main.geometry.is_volume or self.look.slice == "none":
            return None
        low, high = self.main.geometry.bounds["xyz".index(self.look.slice)]
        return low, high


def unused_velocity(content: Content | None) -> str:
    """Work on an analysis's entry takes the data that was analysed, which after cleaning it is easily a surprise."""
    if content and isinstance(content.item, Analysed) and _CLEANED in content.result.fields:
        return f"To go on from {_CLEANED} instead, click that field, and then Use as the velocity."
    return ""


def fetch(item: Item, step: int, name: str | None, job: Job) -> Content:
    """The default analysis is waited for only if the named field needs it, or if none is named."""
    item.root.opened()
    version, step = item.version, item.nearest_step(step % len(item.root.steps))
    sources = [item, *([item.parent] if isinstance(item, Predicted) and item.has_truth(step) else [])]
    caption = item.caption(step)

    def content(*, complete: bool) -> Content:
        result, *truth = ((x.overview if complete else x.result)(step, job) for x in sources)
        measured = next((x for x in truth if "speed" in drawable_fields(x)), None)
        return Content(item, version, step, result, measured, complete, caption)

    quick = content(complete=all(x.has_overview(step) for x in sources))
    chosen = quick if quick.suffices_for(name) else content(complete=True)
    if (flow := chosen.result.flow) and len(flow) > _MANY_POINTS and is_scattered_plane(flow):
        triangles_of(flow, job.call)  # in this process, Qhull would hold up the event loop
    _ = chosen.summary  # worked out here, and not on the event loop
    return chosen


def compose(content: Content, outlook: Outlook, artists: Sequence[Artist], size: Pixels) -> Frame:
    flow = content.result.flow
    assert flow is not None
    look = with_slice(outlook.look, flow)
    camera = outlook.camera or camera_for(flow, look.slice)
    panes, main = _panes(content, look, side_by_side=outlook.side_by_side)
    pane_size = arrange(len(panes), camera.reach, size)[0].view[2:]
    item, drawings = content.item, list[Drawing]()
    timeless = (
        isinstance(item, Analysed) and item.only_step is not None and look.field.split(".")[0] in content.result.fields
    )
    caption = "" if timeless else content.caption
    caption = caption.partition("\n")[0] if len(panes) > 1 and content.item.root.table else caption
    for artist, (result, colours, own_look) in zip(artists, panes, strict=False):
        assert result.flow is not None
        if len(drawings) == 1 and own_look.level is None and (spread := drawings[0].spread):
            own_look = replace(own_look, level=spread.adaptive)  # the prediction is held to the data's level
        drawings.append(replace(artist.draw(result.flow, colours, own_look, camera, pane_size), caption=caption))
    results = [content.result, *([content.truth] if content.truth else [])]
    names = sorted((name for name in content.listed if name in content.fields), key=lambda name: name != look.field)
    probed, sample = ([], None) if outlook.probe is None else probed_rows(drawings[main], results, names, outlook.probe)
    line = None if outlook.line is None else line_curve(drawings[2:] if main == 2 else drawings[:2], outlook.line)
    own = drawings[main]
    marks = mark_layers(own, outlook.probe if probed else None, outlook.line if line else None)
    threshold = None
    if own.spread and own.colouring and not own.colouring.is_flag:
        level = next(x for x in (own.level, look.level, own.spread.adaptive) if x is not None)
        threshold = own.spread.threshold(level, own.colouring.limits)
    return Frame(content, look, camera, drawings, own, probed, sample, line, marks, threshold)


def _panes(
    content: Content, look: Look, *, side_by_side: bool
) -> tuple[list[tuple[Result, Colouring | None, Look]], int]:
    """What each pane shows, and which of them has the chosen field."""
    item, result, truth = content.item, content.result, content.truth
    if look.field not in content.fields:
        return [(result, None, look)], 0
    own = item.scales.steadied(content.colouring(result, look.field), look)
    if truth is None or item.parent is None:
        return [
            (result, replace(own, title=f"{item.name}: {own.title}") if isinstance(item, Designed) else own, look)
        ], 0
    bare = replace(look, colours="auto", limits=(), threshold=False, isosurface=False, level=None)
    in_both = look.field in drawable_fields(truth) and not own.is_flag
    shared = look if in_both else replace(bare, field="speed")
    scales = item.scales if isinstance(item, Designed) else item.parent.scales  # which must outlast the comparison
    measured = scales.steadied(content.colouring(truth, shared.field), shared)
    predicted = replace(measured, values=content.colouring(result, shared.field).values)
    predicted = replace(predicted, title=f"{item.name}: {measured.title}")
    if not side_by_side:
        return [(result, predicted if in_both else replace(own, title=f"{item.name}: {own.title}"), look)], 0
    pair = [(truth, replace(measured, title=f"data: {measured.title}"), shared), (result, predicted, shared)]
    if not in_both:
        return [*pair, (result, own, look)], 2
    if look.field == "speed":
        miss, name = content.colouring(result, "error"), "error"
    else:
        assert truth.flow is not None
        name, difference = f"{look.field} error", np.subtract(predicted.values, measured.values)
        miss = colouring(name, difference, truth.flow.valid, unit_of(truth, look.field))
    still = replace(bare, field=name, arrows=False, streamlines=False)
    return [*pair, (result, item.scales.steadied(miss, still), still)], 1
