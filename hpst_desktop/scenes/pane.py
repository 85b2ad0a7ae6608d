"""One drawing and its legend, as VTK actors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkLookupTable
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkRenderingCore import vtkActor, vtkActor2D, vtkImageMapper, vtkPolyDataMapper, vtkRenderer, vtkTexture

from hpst_desktop.data.arrays import Array
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.drawing import CONTRAST, FIELD, INK, Drawing, Layer
from hpst_desktop.scenes.legend import BELOW, BESIDE, legend
from hpst_desktop.scenes.palette import Palette, rgb
from hpst_desktop.scenes.raster import Image
from hpst_desktop.scenes.surface import VALUES

_SHADES = 1024


@dataclass(frozen=True)
class Place:
    """A pane's part of the picture, in logical pixels from the lower left corner."""

    left: float
    bottom: float
    width: float
    height: float
    beside: bool  # whether the legend is at its side, or under it

    @property
    def view(self) -> tuple[float, float, float, float]:
        if self.beside:
            return self.left, self.bottom, max(self.width - BESIDE, 1), self.height
        return self.left, self.bottom + BELOW, self.width, max(self.height - BELOW, 1)

    @property
    def strip(self) -> tuple[float, float, float, float]:
        if self.beside:
            return self.left + self.view[2], self.bottom, BESIDE, self.height
        return self.left, self.bottom, self.width, BELOW


class Pane:
    """Actors are kept and given new data, which is much faster than adding them again."""

    def __init__(self) -> None:
        self.renderers = self._view, self._strip = vtkRenderer(), vtkRenderer()
        self._actors: dict[str, Any] = {}
        self._tables = {FIELD: vtkLookupTable(), CONTRAST: vtkLookupTable()}
        self._shaded: tuple[Any, ...] = ()
        self._textured: dict[str, tuple[Any, ...]] = {}
        self._view.UseOITOff()  # all that is translucent has one colour, so its order does not matter
        self._legend = vtkActor2D(mapper=vtkImageMapper(color_window=255, color_level=127.5))
        self._strip.AddActor(self._legend)

    def show(
        self, drawing: Drawing, marks: dict[str, Layer], camera: Camera, place: Place, scale: float, palette: Palette
    ) -> None:
        layers, pixel = drawing.layers | marks, camera.pixel(place.view[2:])
        span = float(np.ptp(drawing.geometry.bounds, axis=1).max()) or 1.0
        for name in self._actors.keys() - layers.keys():
            self._view.RemoveActor(self._actors.pop(name))
            self._textured.pop(name, None)
        self._shade(drawing, palette)
        for name, layer in layers.items():
            actor = self._dressed(name, layer, scale, palette)
            lift = 0.01 * span if drawing.geometry.frame.dimension == 2 else 3 * pixel
            actor.SetPosition(camera.axes[2] * lift * layer.lift)
        for renderer in self.renderers:
            renderer.SetBackground(rgb(palette.paper))
        self._aim(
            camera, pixel * place.view[3] / 2, span + float(np.linalg.norm(camera.focus - drawing.geometry.middle))
        )
        strip = legend(drawing, camera, pixel, place.strip[2:], place.beside, scale, palette)
        self._legend.GetMapper().SetInputData(_image_data(strip[::-1]))

    def put(self, place: Place, whole: Pixels) -> None:
        for renderer, (left, bottom, width, height) in zip(self.renderers, (place.view, place.strip), strict=True):
            renderer.SetViewport(np.clip(np.divide([left, bottom, left + width, bottom + height], [*whole] * 2), 0, 1))

    def _aim(self, camera: Camera, half_height: float, span: float) -> None:
        lens = self._view.GetActiveCamera()
        lens.ParallelProjectionOn()
        lens.SetPosition(camera.focus + 3 * span * camera.axes[2])
        lens.SetFocalPoint(camera.focus)
        lens.SetViewUp(camera.axes[1])
        lens.SetParallelScale(half_height)
        lens.SetClippingRange(span, 5 * span)

    def _shade(self, drawing: Drawing, palette: Palette) -> None:
        """The threshold is only a change of colour table, so moving it touches no geometry."""
        colouring, level = drawing.colouring, drawing.faded_up_to
        if colouring is None or self._shaded == (wanted := (colouring.colours, colouring.limits, level, palette)):
            return
        self._shaded, (low, high) = wanted, colouring.limits
        if level is not None:  # widened to hold the level, and shifted to put it at the very top of a shade
            step = (max(high, level) - min(low, level)) / (_SHADES - 3)
            low = level - step * (0.98 + np.ceil(max(level - low, 0) / step))
            high = low + step * _SHADES
        shades = palette.shades(colouring, low + (np.arange(_SHADES) + 0.5) * (high - low) / _SHADES, level)
        contrast = np.where(shades @ [[0.3], [0.59], [0.11]] > 0.36, rgb("#16181b"), rgb("#f8f9fa"))
        for name, colours in ((FIELD, shades), (CONTRAST, contrast)):
            opaque = np.rint(255 * np.column_stack([colours, np.ones(_SHADES)])).astype(np.uint8)
            self._tables[name].SetTable(numpy_to_vtk(opaque, deep=True))
            self._tables[name].SetRange(low, high)
        self._tables[FIELD].SetNanColor(*rgb("#adb5bd"), 1)
        self._tables[CONTRAST].SetNanColor(*rgb("#16181b"), 1)

    def _dressed(self, name: str, layer: Layer, scale: float, palette: Palette) -> Any:
        if name not in self._actors:
            self._actors[name] = vtkActor(mapper=vtkPolyDataMapper())
            self._view.AddActor(self._actors[name])
        actor = self._actors[name]
        mapper, style = actor.GetMapper(), actor.GetProperty()
        if mapper.GetInput() is not layer.shape:
            mapper.SetInputData(layer.shape)
        mapper.SetScalarVisibility(mapped := layer.colour in self._tables and layer.image is None)
        if layer.image is not None and self._textured.get(name) != (wanted := (layer.image, self._shaded)):
            self._textured[name] = wanted
            actor.SetTexture(vtkTexture(input_data=_image_data(self._coloured(layer.image, palette))))
            actor.GetTexture().SetWrap(vtkTexture.ClampToEdge)
        if mapped:
            at_cells = layer.shape.GetCellData().HasArray(VALUES)
            mapper.SetScalarModeToUseCellFieldData() if at_cells else mapper.SetScalarModeToUsePointFieldData()
            mapper.SelectColorArray(VALUES)
            mapper.SetColorModeToMapScalars()
            mapper.SetLookupTable(self._tables[layer.colour])
            mapper.UseLookupTableScalarRangeOn()
            mapper.SetInterpolateScalarsBeforeMapping(not at_cells)
        style.SetColor(rgb({INK: palette.ink, FIELD: "#ffffff", CONTRAST: "#ffffff"}.get(layer.colour, layer.colour)))
        style.SetOpacity(layer.opacity)
        style.SetFrontfaceCulling(layer.lit and layer.opacity < 1)  # so that nothing tints the colours of a slice
        style.SetLighting(layer.lit)
        style.SetAmbient(0.3 * layer.lit)
        style.SetDiffuse(1 - 0.3 * layer.lit)
        style.SetLineWidth(layer.width * scale)
        style.SetPointSize((5 + layer.width) * scale)
        style.SetEdgeVisibility(layer.edges)
        style.SetEdgeColor(rgb("#212529"))
        style.SetEdgeOpacity(0.45)
        return actor

    def _coloured(self, image: Image, palette: Palette) -> Array:
        table = self._tables[FIELD]
        low, high = table.GetRange()
        extras = np.rint(255 * np.array([table.GetNanColor()[:3], rgb(palette.paper)])).astype(np.uint8)
        places = np.nan_to_num(np.clip((image.values - low) * (_SHADES / (high - low)), 0, _SHADES - 1), nan=_SHADES)
        colours = np.concatenate([vtk_to_numpy(table.GetTable())[:, :3], extras])
        return colours.take(np.where(image.inside, places.astype(np.int16), _SHADES + 1), axis=0)


def _image_data(pixels: Array) -> Any:
    """From RGB rows, the lowest first."""
    image = vtkImageData(dimensions=(pixels.shape[1], pixels.shape[0], 1))
    image.GetPointData().SetScalars(numpy_to_vtk(pixels.reshape(-1, 3), deep=True))
    return image
