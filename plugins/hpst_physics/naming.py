"""Units and axes as results state them."""

from hpst_desktop.plugin import Array, Flow, Units


def unit_of(units: Units, length: int, time: int) -> str | None:
    """The unit length^a time^b, in the terms of the velocity's own, if the file states enough."""
    period = (units.velocity or "").partition("/")[2]
    if not (units.coordinate and period and units.velocity == f"{units.coordinate}/{period}"):
        return None
    above = _power(units.coordinate, length) if length else "1"
    return f"{above}/{_power(period, -time)}" if time else above


def size_unit(flow: Flow) -> tuple[float, str | None]:
    """What turns `flow.weights` into the unit of the file's positions, and that unit."""
    power = 3 if flow.axis else flow.dimension
    return flow.units.length_scale**-power, flow.units.length and _power(flow.units.length, power)


def axes_of(flow: Flow) -> list[int]:
    """The file's axes along which the velocity counts: all, but for the idle one across a plane."""
    crossed = flow.local_velocity.shape[1] == 3 or not flow.frame.axis_names
    return [k for k in range(flow.require("velocity").shape[1]) if crossed or "xyz"[k] in flow.frame.axis_names]


def place(flow: Flow, position: Array, prefix: str = "") -> dict[str, float]:
    """A position as a table's columns."""
    return {prefix + name: float(position["xyz".index(name)]) for name in flow.frame.axis_names or "xyz"}


def _power(unit: str, power: int) -> str:
    return unit if power == 1 else f"{unit}{power}"
