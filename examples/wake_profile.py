"""An analysis with options, a field, numbers and a curve: the velocity deficit across a wake that runs along x.

hpst --plugin examples/wake_profile.py analyze wake --using wake-profile --station 3
"""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.plugin import Analysis, Curve, InputError, Result, hookimpl, option


@dataclass(frozen=True)
class Options:
    station: float | None = option(None, "Where along x the profile is taken. By default halfway.")
    free_stream: float = option(1.0, "The speed far from the body.", above=0)


def run(flow, options):
    from scipy.interpolate import griddata

    if flow.frame.axis_names != "xy":
        raise InputError("a wake profile needs a flow in the xy plane")
    deficit = 1 - flow.require("velocity")[:, 0] / options.free_stream
    x, y = flow.positions[flow.valid, :2].T
    station = (x.min() + x.max()) / 2 if options.station is None else options.station
    if not x.min() < station < x.max():
        raise InputError(f"--station must lie between {x.min():g} and {x.max():g}")
    across = np.linspace(y.min(), y.max(), 200)
    profile = griddata((x, y), deficit[flow.valid], (station, across))
    return Result(
        numbers={"deficit_max": np.nanmax(profile), "displacement": np.trapezoid(np.nan_to_num(profile), across)},
        fields={"deficit": deficit},
        curves={"profile": Curve(across, {"deficit": profile}, "y", "1 - u/U")},
        units={"displacement": flow.units.length},
    )


@hookimpl
def hpst_analyses():
    return [Analysis("wake-profile", "The deficit 1 - u/U, and its profile across the wake.", run, options=Options)]
