"""A field's colours, as a look asks for them, holding still from step to step."""

from dataclasses import replace

from hpst_desktop.data.arrays import Array
from hpst_desktop.plugin.result import Result
from hpst_desktop.scenes.colours import Colouring, colouring
from hpst_desktop.scenes.look import Look


def unit_of(result: Result, field: str) -> str | None:
    assert result.flow
    units = result.flow.units
    own = {"pressure": units.pressure, **dict.fromkeys(("speed", "velocity", "error", "uncertainty"), units.velocity)}
    vector = field if field in result.flow.field_names else field.rpartition(".")[0]
    return result.units.get(vector) or result.flow.field_units.get(vector) or own.get(vector)


def drawable_fields(result: Result) -> list[str]:
    """The flow's fields, with each vector's components after it. The velocity's size is `speed`."""
    assert result.flow
    names = []
    for name in result.flow.field_names:
        width = result.flow.stored_fields[name].shape[1:] if name != "speed" else ()
        names += [name] * (name != "velocity")
        names += [f"{name}.{axis}" for axis in "xyz"[: width[0]]] if width in ((2,), (3,)) else []
    return list(dict.fromkeys(names))


def has_field(result: Result, field: str) -> bool:
    return field in ("velocity", *drawable_fields(result))


def values_of(result: Result, field: str) -> Array:
    assert result.flow
    flow, (vector, _, axis) = result.flow, field.rpartition(".")
    is_component = field not in flow.field_names and field in drawable_fields(result)
    return flow.require(vector)[:, "xyz".index(axis)] if is_component else flow.require(field)


def colouring_of(result: Result, field: str) -> Colouring:
    assert result.flow
    return colouring(
        field, values_of(result, field), result.flow.valid, unit_of(result, field), raw=result.flow.mesh.cells is None
    )


class Scales:
    """Each field keeps the colour map and range of the first step at which it varied."""

    def __init__(self) -> None:
        self.held: dict[str, tuple[str | tuple[str, str], tuple[float, float]]] = {}

    def widen(self, name: str, own: Colouring) -> None:
        """Let a field's held range take in this one too. Where either is centred on zero, so is the whole."""
        if own.varies and not own.is_flag:
            both = [self.held.get(name, (own.colours, own.limits)), (own.colours, own.limits)]
            low, high = min(limits[0] for _, limits in both), max(limits[1] for _, limits in both)
            centred, reach = [colours for colours, (a, b) in both if a == -b], max(-low, high)
            self.held[name] = (centred[0], (-reach, reach)) if centred else (own.colours, (low, high))

    def steadied(self, own: Colouring, look: Look) -> Colouring:
        if own.is_flag:
            return own
        if own.varies:
            self.held.setdefault(look.field, (own.colours, own.limits))
        colours, limits = self.held.get(look.field, (own.colours, own.limits))
        limits = (look.limits[0], look.limits[1]) if look.limits else limits
        return replace(own, colours=colours if look.colours == "auto" else look.colours, limits=limits)
