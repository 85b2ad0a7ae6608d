"""Say what a source holds and how it was understood."""

from dataclasses import asdict
from typing import Any

import numpy as np

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.reading import Source, read_series


def info(source: Source, step: int | None = None, **options: Any) -> dict[str, Any]:
    """A summary of one step, by default the last. Particle tracks are summarised over all their rows."""
    series = read_series(source, **options)
    flow = (
        series.table if step is None and series.table and _are_tracks(series) else series[-1 if step is None else step]
    )
    speed = flow.speed[flow.valid] if flow.velocity is not None else np.empty(0)
    return {
        "source": flow.origin.source,
        "reader": flow.origin.reader,
        "samples": len(flow),
        "valid": int(flow.valid.sum()),
        "location": flow.location,
        "dimension": flow.dimension,
        "axes": flow.frame.axis_names or "tilted plane",
        "bounds": np.column_stack([flow.mesh.points.min(axis=0), flow.mesh.points.max(axis=0)]).tolist(),
        "steps": len(series),
        "times": list(series.times),
        "time": flow.time,
        "speed": {"mean": float(speed.mean()), "max": float(speed.max())} if len(speed) else None,
        "arrays": dict(flow.origin.arrays),
        "fields": list(flow.fields),
        "units": {kind: unit for kind, unit in asdict(flow.units).items() if unit},
        **({"viscosity": flow.viscosity} if flow.viscosity else {}),
        "masked": _masked(flow),
        "patches": {name: len(patch.mesh.cells or patch) for name, patch in flow.patches.items()},
        "notes": [
            *flow.origin.notes,
            *(["The flow is axisymmetric."] if flow.axis else []),
            *_unit_notes(flow, series),
        ],
    }


def _are_tracks(series: Series) -> bool:
    return len(series) > 1 and not np.array_equal(series[0].positions, series[-1].positions)


def _masked(flow: Flow) -> dict[str, int]:
    counts = dict(flow.origin.masked)
    unexplained = int((~flow.valid).sum()) - sum(counts.values())
    return counts | ({"NaN or empty": unexplained} if unexplained > 0 else {})


def _unit_notes(flow: Flow, series: Series) -> list[str]:
    notes = []
    if flow.units.length_scale != 1:
        notes.append(f"Positions are multiplied by {flow.units.length_scale:g} in derivatives, to suit the velocity.")
    elif flow.units.length not in (None, "m", "px") and flow.velocity is not None and not flow.units.velocity:
        notes.append(f"The velocity has no unit, so it is taken to be in {flow.units.length}; see --velocity-unit.")
    if len(series) > 1 and not series.timed:
        notes.append("The steps have no times, so they are numbered; --time-step gives the interval.")
    return notes
