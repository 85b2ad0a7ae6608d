"""Arrows, streamlines and contours. Each carries the field beneath it, so that it can be inked to stand out."""

from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkFiltersFlowPaths import vtkStreamTracer

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.surface import VALUES, VELOCITY, Surface

_ARROW_PIXELS, _STREAMLINE_PIXELS, _SEED_PIXELS_IN_VOLUME = 24, 8, 64
_AROUND = np.add.outer([-1, 0, 1], np.array([-1, 0, 1]) << 32).ravel()
_CONTOURS = 11
_MOST_LOOSE_ARROWS = 1500


def contours(surface: Surface, values: Array, limits: tuple[float, float]) -> Any:
    shape = surface.painted({VALUES: values}, smooth=True)
    levels = np.linspace(*limits, _CONTOURS + 1, endpoint=False) + np.ptp(limits) / (2 * _CONTOURS + 2)
    return finite_part(shape.contour(levels, VALUES)) if shape.n_cells else shape


def finite_part(shape: Any) -> Any:
    """A contour without the pieces that a sample with no value has sent nowhere."""
    known = np.isfinite(shape.points).all(axis=1)
    return shape if known.all() else shape.extract_points(known, adjacent_cells=False).extract_surface(algorithm=None)


def arrows(surface: Surface, named: dict[str, Array], positions: Array, camera: Camera, size: Pixels) -> Any:
    """Evenly spread over the part of a plane that is in view, or else at some of the samples."""
    if surface.plane:
        flat = _seeds(surface, camera, size, _ARROW_PIXELS)
        found = surface.sampled(named, flat) if len(flat) else {name: x[:0] for name, x in named.items()}
        places, normal = surface.plane.lifted(flat), surface.plane.axes[2]
        vectors = surface.plane.flat(found[VELOCITY])[:, :2] @ surface.plane.axes[:2]
    else:
        some = np.random.default_rng(0).permutation(len(positions))[:_MOST_LOOSE_ARROWS]
        found, places, normal = {name: x[some] for name, x in named.items()}, positions[some], camera.axes[2]
        vectors = three_wide(found[VELOCITY])
    speeds = np.linalg.norm(vectors, axis=1)
    if not (moving := speeds > 0).any():
        return pv.PolyData()
    full = np.maximum(np.percentile(speeds[moving], 95), speeds[moving])[:, None]
    shafts = vectors[moving] / full * 0.9 * _ARROW_PIXELS * camera.pixel(size)
    tips, barbs = places[moving] + shafts / 2, 0.16 * np.cross(normal, shafts)
    ends = [tips - shafts, tips, tips - 0.35 * shafts + barbs, tips, tips - 0.35 * shafts - barbs, tips]
    shape = pv.line_segments_from_points(np.stack(ends, axis=1).reshape(-1, 3))
    shape.point_data[VALUES] = np.repeat(found[VALUES][moving], len(ends))
    return shape


def plane_streamlines(surface: Surface, named: dict[str, Array], camera: Camera, size: Pixels) -> Any:
    """Many are traced, and each is kept only until it comes close to an earlier one."""
    assert surface.plane
    field = surface.painted({**named, VELOCITY: surface.plane.flat(named[VELOCITY])}, smooth=True, flat=True)
    spacing = _STREAMLINE_PIXELS * camera.pixel(size)
    seeds = _seeds(surface, camera, size, 3 * _STREAMLINE_PIXELS)
    traced = _traced(field, seeds, spacing / 2, 0.6 * max(size) * camera.pixel(size))
    if not traced.n_cells:
        return traced
    squares = np.floor(traced.points[:, :2] / spacing).astype(int) @ [1, 1 << 32]
    lines = np.split(traced.line_connectivity, traced.line_offsets[1:-1])
    halves: dict[int, list[Array]] = {}
    for seed, line in zip(traced.cell_data["SeedIds"], lines, strict=True):
        halves.setdefault(seed, []).append(line)
    taken: set[int] = set()
    kept = []
    for pair in sorted(halves.values(), key=lambda pair: -len(set(squares[np.concatenate(pair)].tolist()))):
        if not taken.isdisjoint(squares[pair[0][0]] + _AROUND):  # it starts with room to spare, and so runs far
            continue
        free = [line[: _free_length(squares[line], taken)] for line in pair]
        if len(covered := set(squares[np.concatenate(free)].tolist())) >= 6:
            taken |= covered
            kept += [np.append(len(line), line) for line in free if len(line) > 1]
    if not kept:
        return pv.PolyData()
    shape = pv.PolyData(surface.plane.lifted(traced.points), lines=np.concatenate(kept))
    shape.point_data[VALUES] = traced.point_data[VALUES]
    return shape


def volume_streamlines(volume: Any, through: Surface, camera: Camera, size: Pixels) -> Any:
    if through.plane is None:
        return pv.PolyData()
    seeds = through.plane.lifted(_seeds(through, camera, size, _SEED_PIXELS_IN_VOLUME))
    return _traced(volume, seeds, 4 * camera.pixel(size), 1.5 * max(size) * camera.pixel(size))


def _free_length(squares: Array, taken: set[int]) -> int:
    """How far a line runs before it meets another, or itself, as it does around a vortex."""
    own, last = set[int](), None
    for index, square in enumerate(squares.tolist()):
        if square in taken or (square != last and square in own):
            return index
        own.add(last := square)
    return len(squares)


def _seeds(surface: Surface, camera: Camera, size: Pixels, spacing: float) -> Array:
    """Points on the plane, along its own axes, that lie on an even grid of the picture."""
    assert surface.plane
    lines = [np.arange(-(x // (2 * spacing)), x // (2 * spacing) + 1) * spacing + 0.37 for x in size]
    offsets = np.column_stack([x.ravel() for x in np.meshgrid(*lines)]) * camera.pixel(size)
    points = surface.plane.met_by(camera.point(offsets), camera.axes[2])
    return surface.plane.flat(points[np.isfinite(points).all(axis=1)])


def _traced(field: Any, seeds: Array, step: float, length: float) -> Any:
    if not len(seeds):
        return pv.PolyData()
    field.point_data.active_vectors_name = VELOCITY
    tracer = vtkStreamTracer()
    tracer.SetInputData(field)
    tracer.SetSourceData(pv.PolyData(seeds))
    tracer.SetCellLocatorToStaticCellLocator()
    tracer.SetIntegratorTypeToRungeKutta4()
    tracer.SetIntegrationDirectionToBoth()
    tracer.SetIntegrationStepUnit(tracer.LENGTH_UNIT)
    tracer.SetInitialIntegrationStep(step)
    tracer.SetMaximumPropagation(length)
    tracer.SetTerminalSpeed(1e-30)
    tracer.SetComputeVorticity(False)
    tracer.Update()
    return pv.wrap(tracer.GetOutput())
