"""Turn a mesh and the arrays that a reader found into a Flow."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from hpst_desktop.data import quantities
from hpst_desktop.data.arrays import Array, floating
from hpst_desktop.data.flow import Flow, Location, Origin
from hpst_desktop.data.labels import parse_label
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.units import LENGTH_SCALE, Units
from hpst_desktop.errors import InputError

_FILLER = 1e9  # no flow is this fast in any unit; TSI and Tecplot fill invalid vectors with such values


def interpret(
    mesh: Mesh,
    options: ReadOptions,
    *,
    points: Mapping[str, Array] | None = None,
    cells: Mapping[str, Array] | None = None,
    units: Units | None = None,
) -> Flow:
    """A flow from the arrays at points and at cells, under the file's own names.

    `units` are those that the file states outside the arrays' names.
    """
    stored: dict[Location, Mapping[str, Array]] = {"cells": cells or {}, "points": points or {}}
    location = _choose_location(stored, options)
    arrays, units = stored[location], units or Units()
    notes: list[str] = []
    pressure = _scalar("pressure", quantities.PRESSURE, options.pressure, arrays, notes)
    density = _scalar("density-array", quantities.DENSITY, options.density_array, arrays, notes)
    chosen = _velocity(arrays, options, density, notes)

    velocity, described = None, {"pressure": pressure, "density": density}
    if chosen:
        velocity, described["velocity"] = chosen.values(arrays), str(chosen)
        if chosen.rank == quantities.MOMENTUM and density:
            with np.errstate(divide="ignore", invalid="ignore"):
                velocity = velocity / floating(arrays[density])[:, None]
            described["velocity"] = f"{chosen} divided by {density}"
    scale = float(arrays[LENGTH_SCALE][0]) if LENGTH_SCALE in arrays else None
    used = {pressure, density, "solid", LENGTH_SCALE, *(chosen.names.values() if chosen else ())}
    flow = Flow(
        mesh,
        velocity,
        pressure=arrays[pressure] if pressure else None,
        density=arrays[density] if density else None,
        fields={name: values for name, values in arrays.items() if name not in used},
        location=location,
        solid=arrays["solid"] == 1 if "solid" in arrays else None,
        off_sample_fields=stored["points" if location == "cells" else "cells"],
        units=Units(
            units.length,
            (chosen.unit if chosen else None) or units.velocity,
            (parse_label(pressure).unit if pressure else None) or units.pressure,
            scale if scale and scale > 0 else units.stated_scale,
        ),
        origin=Origin(arrays={kind: names for kind, names in described.items() if names}, notes=tuple(notes)),
    )
    return _without_fillers(flow)


def _choose_location(stored: Mapping[Location, Mapping[str, Array]], options: ReadOptions) -> Location:
    if options.location != "auto":
        return options.location
    places = [location for location, arrays in stored.items() if arrays]
    if len(places) < 2:
        return places[0] if places else "points"

    def doubt(location: Location) -> int:
        with suppress(InputError):
            if options.velocity:
                return quantities.named_velocity(options.velocity, stored[location]).rank
            if found := quantities.velocity_candidates(stored[location]):
                return found[0].rank
        return quantities.UNNAMED + 1

    return min(places, key=doubt)


def _velocity(
    arrays: Mapping[str, Array], options: ReadOptions, density: str | None, notes: list[str]
) -> quantities.Candidate | None:
    if options.velocity:
        named = quantities.named_velocity(options.velocity, arrays)
        if named.rank == quantities.MOMENTUM and not density:
            notes.append(f"{named} is taken as the velocity, as there is no density to divide it by.")
        return named
    candidates = quantities.velocity_candidates(arrays)
    if not density and (momenta := [c for c in candidates if c.rank == quantities.MOMENTUM]):
        candidates = [c for c in candidates if c.rank in (quantities.VELOCITY, quantities.DERIVED)]
        if not candidates:
            notes.append(f"{momenta[0]} gives no velocity without a density; name one with --density-array.")
    if not candidates:
        return None
    chosen = quantities.choose_velocity(candidates, arrays)
    if chosen.rank == quantities.UNNAMED:
        notes.append(f"{chosen} is taken as the velocity, as no other array could be; --velocity names another.")
    if others := [str(c) for c in candidates if c is not chosen and c.rank == quantities.DERIVED]:
        notes.append(f"--velocity could also choose: {'; '.join(others)}.")
    return chosen


def _scalar(
    flag: str, patterns: tuple[str, ...], wanted: str | None, arrays: Mapping[str, Array], notes: list[str]
) -> str | None:
    if wanted:
        return quantities.named_array(wanted, arrays)
    names = quantities.scalar_candidates(patterns, arrays)
    if any(not np.array_equal(arrays[names[0]], arrays[name], equal_nan=True) for name in names[1:]):
        notes.append(f"None of {', '.join(names)} is used until --{flag} names one.")
        return None
    return names[0] if names else None


def _without_fillers(flow: Flow) -> Flow:
    """Mask the few round numbers that stand for 'no value'. Many different huge values mean corruption."""
    velocity = flow.velocity
    if velocity is None or np.maximum(velocity.max(), -velocity.min()) < _FILLER:
        return flow
    huge = np.abs(velocity) >= _FILLER
    values = np.unique(np.abs(velocity[huge & np.isfinite(velocity)])).astype(float)
    if not all(map(_is_filler, values[:10])):
        raise InputError(f"the velocity holds absurd values, up to {values[-1]:.3g}: it is corrupt or has diverged")
    blank = np.isnan(velocity).any(axis=1)
    if blank.any():
        flow = flow.masked(blank, "NaN")
    return flow.masked(huge.any(axis=1), "filler or infinite value")


def _is_filler(value: float) -> bool:
    limits = [float(np.finfo(np.float32).max), float(np.finfo(np.float64).max), 9.969209968386869e36]  # and netCDF's
    return any(abs(value / known - 1) < 1e-6 for known in [*limits, float(f"{value:.2e}")])
