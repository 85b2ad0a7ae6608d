"""Work out all that one picture holds. This needs no OpenGL, so the window does it off the event loop."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyvista as pv

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.vtk_output import mesh_to_vtk
from hpst_desktop.scenes import overlays
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.colours import PATCH_COLOURS, Colouring
from hpst_desktop.scenes.geometry import Geometry, geometry_of, is_volume
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.raster import Image, Raster, box_in_view, box_of, is_dense, visible_edges
from hpst_desktop.scenes.spread import Spread
from hpst_desktop.scenes.surface import VALUES, VELOCITY, Surface

T = TypeVar("T")

FIELD, CONTRAST, INK = "field", "contrast", "ink"  # a layer has one of these, or a colour of its own
_BACKDROP_PIXELS = 600
_GREY, _FAINT, _EDGES = "#ced4da", "#868e96", "#212529"


@dataclass(frozen=True, eq=False)
class Layer:
    shape: Any
    colour: str
    opacity: float = 1.0
    width: float = 1.0  # of lines, in pixels
    lit: bool = False
    edges: bool = False
    image: Image | None = None  # of the field, to be stretched over the shape
    lift: int = 0  # of layers that lie on the surface, the higher is seen over the lower


@dataclass(frozen=True, eq=False)
class Drawing:
    flow: Flow
    geometry: Geometry
    surface: Surface
    layers: dict[str, Layer]
    colouring: Colouring | None  # None for a bare mesh
    spread: Spread | None
    level: float | None  # of the threshold or the isosurface, if either is shown
    faded: bool = False
    caption: str = ""  # the time, or a line for each parameter

    @property
    def faded_up_to(self) -> float | None:
        return self.level if self.faded else None


def slice_axis(flow: Flow) -> int:
    """The axis with the least flow along it, so that a slice across it shows the most."""
    rows = np.flatnonzero(flow.valid)[:: 1 + len(flow) // 50_000]
    if flow.velocity is None or not len(rows):
        return int(np.ptp(flow.mesh.points, axis=0).argmin())
    return int(np.square(three_wide(flow.velocity[rows])).mean(axis=0).argmin())


def with_slice(look: Look, flow: Flow) -> Look:
    """The look with its slice decided, so that it stays there for other steps."""
    if look.slice == "none" or not is_volume(flow):
        return look
    geometry = geometry_of(flow)
    name: Any = "xyz"[slice_axis(flow)] if look.slice == "auto" else look.slice
    axis = "xyz".index(name)
    middle = geometry.middle[axis] + 1e-4 * np.ptp(geometry.bounds[axis])  # off the faces
    return replace(look, slice=name, slice_at=float(middle) if look.slice_at is None else look.slice_at)


def surface_of(flow: Flow, look: Look) -> Surface:
    """Of a volume whose slice is hidden, the first one, from which its overlays still start."""
    if not (geometry := geometry_of(flow)).is_volume:
        return geometry.whole
    placed = with_slice(replace(look, slice="auto", slice_at=None) if look.slice == "none" else look, flow)
    return geometry.slice("xyz".index(placed.slice), placed.slice_at or 0.0)


class Artist:
    """It draws one pane, and makes again only the layers whose inputs have changed."""

    def __init__(self, sharpness: float = 1.0) -> None:
        self.sharpness = sharpness  # real pixels to a logical one
        self._made: dict[str, tuple[tuple[Any, ...], Any]] = {}

    def draw(self, flow: Flow, colouring: Colouring | None, look: Look, camera: Camera, size: Pixels) -> Drawing:
        look, geometry = with_slice(look, flow), geometry_of(flow)
        hidden = geometry.is_volume and look.slice == "none"
        surface = surface_of(flow, look)
        rastered = is_dense(surface) and geometry.frame.dimension == 2
        layers = self._patches(flow, surface, look)
        if geometry.is_volume and look.boundary:
            faces, outline = geometry.boundary
            layers |= {"boundary": Layer(faces, _FAINT, opacity=0.22, lit=True), "outline": Layer(outline, _FAINT)}
        if rastered and (look.edges or colouring is None):
            view = box_in_view(surface, camera, size), float(camera.pixel(size))
            layers["edges"] = Layer(self._kept("edges", visible_edges, surface, *view), _EDGES, opacity=0.45, lift=1)
        if colouring is None:
            layers |= {} if hidden else {"surface": Layer(surface.shape, _GREY, edges=not rastered)}
            return Drawing(flow, geometry, surface, layers, None, None, None)

        values = colouring.values
        spread = self._kept("spread", Spread, values, flow.valid)
        level = (spread.adaptive if look.level is None else look.level) if look.threshold or look.isosurface else None
        smooth = look.smooth and not colouring.is_flag
        if rastered:
            layers |= self._rastered(surface, values, smooth, camera, size)
        elif not hidden:
            shape = self._kept("surface", _painted, surface, values, smooth)
            layers["surface"] = Layer(shape, FIELD, width=1 if shape.GetNumberOfPolys() else 3, edges=look.edges)
        if look.contours and not hidden:
            lines = self._kept("contours", overlays.contours, surface, values, colouring.limits)
            layers["contours"] = Layer(lines, CONTRAST, lift=1)
        if look.isosurface and geometry.is_volume:
            volume = self._kept("volume", lambda *_: geometry.volume({VALUES: values}), geometry, values)
            layers["isosurface"] = Layer(self._kept("isosurface", _isosurface, volume, level), FIELD, lit=True)
        if flow.velocity is not None:
            layers |= self._motion(flow, geometry, surface, values, look, camera, size)
        return Drawing(flow, geometry, surface, layers, colouring, spread, level, look.threshold)

    def _rastered(
        self, surface: Surface, values: Array, smooth: bool, camera: Camera, size: Pixels
    ) -> dict[str, Layer]:
        """A coarse image of the whole lies behind that of the view, to be seen while the view moves."""
        box, whole = box_in_view(surface, camera, size), box_of(surface)
        pixel = float(f"{camera.pixel(size) / self.sharpness:.6g}")
        wanted = {"image": (box, pixel)} if box else {}
        if box != whole:
            wanted["backdrop"] = whole, max(np.subtract(whole[2:], whole[:2])) / _BACKDROP_PIXELS
        carried = self._kept("carried", _carried, surface, values, smooth)
        layers = {}
        for name, (part, step) in wanted.items():
            raster = self._kept(f"{name} raster", Raster, surface, part, float(step), smooth or not surface.at_cells)
            image = self._kept(name, Raster.image, raster, carried)
            layers[name] = Layer(raster.quad, FIELD, image=image, lift=-(name == "backdrop"))
        return layers

    def _motion(
        self, flow: Flow, geometry: Geometry, surface: Surface, values: Array, look: Look, camera: Camera, size: Pixels
    ) -> dict[str, Layer]:
        layers: dict[str, Layer] = {}
        if not (look.arrows or look.streamlines):
            return layers
        named = self._kept("named", lambda x, u: {VALUES: x, VELOCITY: three_wide(u)}, values, flow.velocity)
        if look.arrows:
            shape = self._kept("arrows", overlays.arrows, surface, named, flow.positions, camera, size)
            on_colour = surface.plane is not None and look.slice != "none"
            layers["arrows"] = Layer(shape, CONTRAST if on_colour else INK, lift=1)
        if look.streamlines and geometry.is_volume:
            volume = self._kept("moving volume", Geometry.volume, geometry, named)
            # Seeded once for each slice, so that they hold still while the view turns.
            trace = partial(overlays.volume_streamlines, camera=camera, size=size)
            shape = self._kept("streamlines", trace, volume, surface)
            layers["streamlines"] = Layer(shape, FIELD if look.slice == "none" else INK, width=1.5, lift=1)
        elif look.streamlines and surface.plane:
            shape = self._kept("streamlines", overlays.plane_streamlines, surface, named, camera, size)
            layers["streamlines"] = Layer(shape, CONTRAST, lift=1)
        return layers

    def _patches(self, flow: Flow, surface: Surface, look: Look) -> dict[str, Layer]:
        layers, flat = {}, flow.dimension == 2
        for index, (name, patch) in enumerate(flow.patches.items()):
            if name in look.patches:
                shape = self._kept(f"patch {name}", _patch_shape, patch.mesh, surface.plane if flat else None)
                colour = PATCH_COLOURS[index % len(PATCH_COLOURS)]
                layers[f"patch {name}"] = Layer(shape, colour, width=4, lit=not flat, lift=1)
        return layers

    def _kept(self, name: str, make: Callable[..., T], *inputs: Any) -> T:
        known = self._made.get(name)
        if known is None or len(known[0]) != len(inputs) or not all(map(_same, known[0], inputs)):
            known = self._made[name] = inputs, make(*inputs)
        return known[1]


def _same(first: Any, second: Any) -> bool:
    return first is second or (isinstance(first, float | tuple) and type(first) is type(second) and first == second)


def _painted(surface: Surface, values: Array, smooth: bool) -> Any:
    return surface.painted({VALUES: values}, smooth=smooth)


def _carried(surface: Surface, values: Array, smooth: bool) -> Array:
    return np.asarray(_painted(surface, values, smooth)[VALUES])


def _isosurface(volume: Any, level: float) -> Any:
    return overlays.finite_part(volume.contour([level], VALUES, compute_normals=True))


def _patch_shape(mesh: Any, plane: Any) -> Any:
    """A patch of a plane flow is seen edge on, so it is drawn as lines."""
    shape = pv.wrap(mesh_to_vtk(mesh)).extract_surface(algorithm=None)
    if plane and shape.GetNumberOfPolys():
        shape = shape.extract_feature_edges(feature_edges=False, manifold_edges=False)
    if plane:
        shape.SetPoints(pv.vtk_points(plane.lifted(plane.flat(shape.points))))
    return shape
