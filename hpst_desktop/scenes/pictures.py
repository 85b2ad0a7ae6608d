"""Pictures with no display. The process that draws them must not import torch afterwards."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image
from vtkmodules.vtkCommonCore import vtkLogger, vtkObject
from vtkmodules.vtkRenderingCore import vtkRenderWindow

from hpst_desktop.data.flow import Flow
from hpst_desktop.errors import NO_OPENGL, HpstError
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.scenes.camera import Camera
from hpst_desktop.scenes.colours import Colouring
from hpst_desktop.scenes.deriving import having_drawn_field
from hpst_desktop.scenes.drawing import Artist, with_slice
from hpst_desktop.scenes.framing import camera_for
from hpst_desktop.scenes.legend import BELOW
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.scales import Scales, colouring_of
from hpst_desktop.scenes.scene import Scene, arrange

Subject = tuple[Flow, Colouring, str]  # with its caption

_FRAME_MILLISECONDS = 80


def draw(flow: Flow, colourings: Mapping[str, Colouring], width: int) -> dict[str, bytes]:
    """A PNG for each colouring."""
    images = _images(((flow, colouring, "") for colouring in colourings.values()), Look(), width)
    return {name: _png(image) for name, image in zip(colourings, images, strict=True)}


def draw_steps(
    result_at: Callable[[int], Result],
    captions: Mapping[int, str],
    look: Look,
    width: int,
    path: Path,
    progress: Progress,
) -> None:
    """Write a PNG of one step, or a GIF of several. The last step sets the colour range and the slice for all."""
    scales, steps = Scales(), list(captions)

    def subject(step: int) -> Subject:
        nonlocal look
        result = result_at(step)
        assert result.flow
        look = with_slice(look, result.flow)
        colouring = colouring_of(having_drawn_field(result, look, again=len(steps) > 1), look.field)
        return result.flow, scales.steadied(colouring, look), captions[step]

    def subjects() -> Iterator[Subject]:
        for done, step in enumerate(steps[:-1]):
            progress.report("Drawing", done, len(steps))
            yield subject(step)

    final = subject(steps[-1])
    images = _images(chain(subjects(), [final]), look, width)
    with path.open("wb") as file:
        file.writelines([_png(next(images))] if path.suffix.lower() == ".png" else _gif(images))


def _images(subjects: Iterable[Subject], look: Look, width: int) -> Iterator[Image.Image]:
    """As high as the first flow's shape asks for."""
    window, artist, camera = _window(), Artist(scale := max(width / 900, 1)), None
    scene = Scene(window)
    for flow, colouring, caption in subjects:
        if camera is None:
            look = with_slice(look, flow)
            camera = Camera.from_numbers(look.camera) if look.camera else camera_for(flow, look.slice)
            height = int(width * np.clip(camera.reach[1] / camera.reach[0], 0.2, 0.7) + BELOW * scale)
            window.SetSize(width, height)
            size = width / scale, height / scale
        pane = arrange(1, camera.reach, size)[0].view[2:]
        scene.show([replace(artist.draw(flow, colouring, look, camera, pane), caption=caption)], camera, size, scale)
        yield Image.fromarray(scene.pixels())
    window.Finalize()


def _window() -> Any:
    vtkObject.GlobalWarningDisplayOff()  # it warns of the missing display before it turns to EGL
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    window = vtkRenderWindow(off_screen_rendering=True, multi_samples=0)
    window.Initialize()
    if not window.GetInitialized():  # drawing would crash
        raise HpstError(NO_OPENGL)
    return window


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "png", compress_level=2)  # the default takes three times as long, to save little
    return file.getvalue()


def _gif(images: Iterable[Image.Image]) -> Iterator[bytes]:
    """A frame at a time, since Pillow's `save` would hold them all."""
    for number, image in enumerate(images):
        frame = image.quantize(dither=Image.Dither.NONE)
        if number == 0:
            yield from GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0]
        yield from GifImagePlugin.getdata(frame, duration=_FRAME_MILLISECONDS, include_color_table=True)
    yield b";"
