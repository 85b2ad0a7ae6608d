"""What a user can say about a file that the file does not say itself."""

from dataclasses import dataclass
from typing import Literal

from hpst_desktop.options import option


@dataclass(frozen=True)
class ReadOptions:
    velocity: tuple[str, ...] = option((), "The velocity: one vector array, or its components in x, y, z order.")
    pressure: str | None = option(None, "The pressure array.")
    density_array: str | None = option(None, "The density array.")
    columns: tuple[str, ...] = option((), "Names for a table's columns, such as _,x,y,u,v; _ skips one.")
    location: Literal["auto", "points", "cells"] = option(
        "auto", "Where to take values that a file holds at both. auto takes cells, which are the solver's own."
    )
    zeros: Literal["auto", "valid", "missing"] = option(
        "auto", "What an all-zero vector means. auto: missing in PIV exports, and a valid wall value elsewhere."
    )
    length_unit: str | None = option(None, "The unit of positions, such as mm. Velocity is then in m/s if unstated.")
    velocity_unit: str | None = option(None, "The unit of velocity, such as mm/s.")
    scale: float | None = option(
        None, "Metres per pixel. Scales positions, and velocity too unless it is in a physical unit.", above=0
    )
    time_step: float | None = option(
        None, "Seconds between the steps of a series. With no pulse delay, it also turns px/frame into px/s.", above=0
    )
    pulse_delay: float | None = option(
        None, "Seconds between a PIV pair's images. Turns displacements into velocities.", above=0
    )
    flip_y: bool = option(False, "Mirror image coordinates, whose y points down: flips y and v, and no other field.")
    axisymmetric: Literal["x", "y", "z"] | None = option(
        None, "The axis that a 2D flow is symmetric about. A wedge of cells is recognised without this."
    )
