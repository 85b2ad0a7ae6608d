"""Values at a point, along a line, and at a point over time."""

from collections.abc import Sequence

import numpy as np
import pyvista as pv

from hpst_desktop.data.arrays import Array
from hpst_desktop.formatting import shown, title_of
from hpst_desktop.plugin.result import Curve, Result
from hpst_desktop.scenes.colours import magnitude
from hpst_desktop.scenes.drawing import Drawing, Layer
from hpst_desktop.scenes.sampling import along, nearest_sample
from hpst_desktop.scenes.scales import drawable_fields, unit_of, values_of
from hpst_desktop.scenes.surface import VALUES
from hpst_desktop.workbench.items import Item
from hpst_desktop.workbench.jobs import Job


def point_under(drawing: Drawing, origin: Array, direction: Array) -> Array | None:
    """Where a line of sight meets the drawn plane, or else the foremost of the samples that it passes closest to."""
    if plane := drawing.surface.plane:
        point = plane.met_by(origin, direction)
        return point if np.isfinite(point).all() else None
    offsets = drawing.flow.positions - origin
    misses = magnitude(np.cross(offsets, direction))
    close = np.flatnonzero(misses <= 3 * misses.min())
    return drawing.flow.positions[close[(offsets[close] @ direction).argmax()]]


def probed_rows(
    drawing: Drawing, results: Sequence[Result], names: Sequence[str], point: Array
) -> tuple[list[tuple[str, ...]], Array | None]:
    """Each field's value at the sample under the point, in each result, and where that sample lies."""
    flow, surface, row = drawing.flow, drawing.surface, None
    if surface.plane:
        flat = surface.plane.flat(point[None])
        found = surface.sampled({VALUES: np.arange(len(flow))}, flat)[VALUES][0]
        if np.isnan(found):
            return [], None
        point, row = surface.plane.lifted(flat)[0], round(found) if surface.at_cells else None
    row = nearest_sample(flow, point) if row is None else row
    rows: list[tuple[str, ...]] = []
    known = [(result, drawable_fields(result)) for result in results]
    for name in names:
        values = (shown(values_of(x, name)[row].tolist()) if name in own else "" for x, own in known)
        rows.append((title_of(name, unit_of(results[0], name)), *values))
    place = [
        (title_of(axis, flow.units.length), shown(x))
        for axis, x in zip("xyz", flow.positions[row].tolist(), strict=True)
    ]
    place = [entry for entry in place if entry[0][0] in (flow.frame.axis_names or "xyz")]
    return [*rows[:1], *place, *rows[1:], (flow.location[:-1], str(row))], flow.positions[row]


def line_curve(drawings: Sequence[Drawing], ends: Array) -> Curve | None:
    """The drawn values along a line, which in a volume moves with the slice."""
    plane, unit = drawings[0].surface.plane, drawings[0].flow.units.length
    if plane is None or drawings[0].colouring is None:
        return None
    lines = {}
    for surface, colouring in ((x.surface, x.colouring) for x in drawings if x.colouring):
        distance, lines[colouring.title] = along(surface, colouring.values, ends)
    return Curve(distance, lines, title_of("distance", unit), next(iter(lines)).removeprefix("data: "))


def mark_layers(drawing: Drawing, probe: Array | None, line: Array | None) -> dict[str, Layer]:
    """Red on white, which stands out on any colour."""
    plane, layers = drawing.surface.plane, {}
    for name, given in (("line", line), ("probe", probe)):
        if given is not None:
            points = plane.lifted(plane.flat(np.atleast_2d(given))) if plane else np.atleast_2d(given)
            shape = pv.Line(*points) if name == "line" else pv.PolyData(points)
            layers[f"{name} rim"] = Layer(shape, "#ffffff", width=4 + (name == "probe") * 2, lift=2)
            layers[name] = Layer(shape, "#f03e3e", width=2, lift=3)
    return layers


def history(item: Item, name: str, point: Array, job: Job) -> Curve:
    """A field at the sample nearest to the point, at every step."""
    series, values, mesh, row, unit = item.root.opened(), [], None, 0, None
    for done, step in enumerate(item.steps):
        job.report("Reading the history", done, len(item.steps))
        flow, result = item.flow(step, job), item.result(step, job)
        result = result if name in drawable_fields(result) else item.overview(step, job)
        if flow.mesh is not mesh:
            mesh, row, unit = flow.mesh, nearest_sample(flow, point), unit_of(result, name)
        values.append(magnitude(values_of(result, name)[row : row + 1])[0] if flow.valid[row] else np.nan)
    times = np.array([series.times[step] for step in item.steps])
    return Curve(times, {name: np.array(values)}, "time" if series.timed else "step", title_of(name, unit))
