"""The bundled cylinder wake: D = 1, U = 1, viscosity 0.01. `resources/cut_wake.py` makes its file."""

from dataclasses import replace
from importlib.resources import files

import numpy as np

from hpst_desktop.plugin import KINEMATIC, LINE, QUAD, Cells, Flow, Mesh, Origin, Series, Units

_UNITS = Units("m", "m/s", KINEMATIC)
_ORIGIN = Origin(arrays={"velocity": "U", "pressure": "p"})


def make() -> Series:
    with files("hpst_resources").joinpath("wake.npz").open("rb") as file:
        stored = dict(np.load(file))
    mesh = Mesh(stored["points"], Cells.of_one_type(QUAD, stored["quads"]))
    wall = Mesh(stored["wall_points"], Cells.of_one_type(LINE, stored["wall_lines"]))
    bare = Flow(mesh, location="cells", units=_UNITS, origin=_ORIGIN, viscosity=0.01, free_stream=(1.0, 0.0, 0.0))

    def load(step: int) -> Flow:
        at_rest = np.zeros((len(stored["wall_lines"]), 2))
        cylinder = Flow(wall, at_rest, stored["wall_pressure"][step], location="cells", units=_UNITS)
        velocity, pressure = stored["velocity"][step], stored["pressure"][step]
        return replace(bare, velocity=velocity, pressure=pressure, patches={"cylinder": cylinder})

    return Series(stored["times"], load)
