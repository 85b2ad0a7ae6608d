"""Drawings side by side in a render window, under one camera."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401 - it supplies the classes that draw
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer

from hpst_desktop.data.arrays import Array
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.drawing import Drawing, Layer
from hpst_desktop.scenes.palette import LIGHT, Palette, rgb
from hpst_desktop.scenes.pane import Pane, Place


def arrange(count: int, reach: Array, size: Pixels) -> list[Place]:
    """The grid of panes, and the side for their legends, that show a region of that shape largest."""

    def grid(columns: int, beside: bool) -> list[Place]:
        width, height = (size[0] // columns, size[1] // math.ceil(count / columns)) if count > 1 else size
        corners = ((index % columns * width, size[1] - (index // columns + 1) * height) for index in range(count))
        return [Place(*corner, width, height, beside) for corner in corners]

    def merit(places: list[Place]) -> float:
        in_line = len({x.left for x in places}) == 1 or len({x.bottom for x in places}) == 1
        return np.min(places[0].view[2:] / reach) * (0.95 if places[0].beside else 1) * (1 if in_line else 0.8)

    grids = [grid(columns, beside) for columns in range(1, count + 1) for beside in (False, True)]
    return max(grids, key=merit)


class Scene:
    def __init__(self, window: Any) -> None:
        self._window, self._paper = window, vtkRenderer()
        self._panes: list[Pane] = []
        window.SetMultiSamples(0)  # under software OpenGL it makes a redraw up to four times as slow
        window.AddRenderer(self._paper)

    def show(
        self,
        drawings: Sequence[Drawing],
        camera: Camera | None,
        size: Pixels,
        scale: float = 1.0,
        palette: Palette = LIGHT,
        marks: dict[str, Layer] | None = None,
    ) -> list[Place]:
        """`size` is in logical pixels, each of which is `scale` real ones."""
        while len(self._panes) < len(drawings):
            self._panes.append(Pane())
            for renderer in self._panes[-1].renderers:
                self._window.AddRenderer(renderer)
        while len(self._panes) > len(drawings):
            for renderer in self._panes.pop().renderers:
                self._window.RemoveRenderer(renderer)
        self._paper.SetBackground(rgb(palette.paper))
        if camera is None:
            return []
        places = arrange(len(drawings), camera.reach, size)
        for pane, drawing, place in zip(self._panes, drawings, places, strict=True):
            pane.put(place, size)
            pane.show(drawing, marks or {}, camera, place, scale, palette)
        return places

    def pixels(self) -> Array:
        """Render, and return the RGB image."""
        self._window.Render()
        (width, height), stored = self._window.GetSize(), vtkUnsignedCharArray()
        self._window.GetPixelData(0, 0, width - 1, height - 1, 1, stored, 0)
        return vtk_to_numpy(stored).reshape(height, width, 3)[::-1].copy()
