"""Find velocity, pressure and density among a file's arrays, under each solver's names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array, floating, side_by_side
from hpst_desktop.data.labels import find_vectors, parse_label
from hpst_desktop.data.units import Units
from hpst_desktop.errors import InputError, unknown

# From the surest kind of name to the least sure. Only arrays stored as vectors can be UNNAMED.
VELOCITY, MOMENTUM, DERIVED, UNNAMED = range(4)
_AVERAGE = r"(mean|avg|ave|average|averaged|bar|timeaveraged?)"
_RANKS = {
    VELOCITY: r"u|v|uvw|uoriginal|svu|spfu|u?(fluid|flow)?vel(ocity|ocities)?(u|vectors?|field|component)?",
    MOMENTUM: r"mom(entum)?u?|rho\*?(u|v|vel|velocity)",
    DERIVED: rf".*veloc.*|[uv]({_AVERAGE}|rel|abs|filt(ered)?|smoothed)|{_AVERAGE}[uv]|<[uv]>",
}
_NEVER_VELOCITY = re.compile(
    r".*(grid|mesh|rms|std|varian|fluct|prime|grad|frict|angular|magnitude|error|resid|uncert|vort|curl|omega|normal"
    r"|displ|force|stress|shear|flux|accel|coord|point|cent(er|re|roid)|posit|colou?r|rgb|magnet|electr|current"
    r"|tangent|svbf|/).*|[bcden]"
)
PRESSURE = (r"p|pres|press|svp|spfp|(static)?pressure(static)?|pstat(ic)?", rf"{_AVERAGE}(p|(static)?pressure)"
            rf"|(p|pressure){_AVERAGE}|(absolute|gauge|relative)pressure")  # fmt: skip
DENSITY = (r"rho|dens|(sv|fluid)?density|spfrho", rf"{_AVERAGE}(rho|density)|(rho|density){_AVERAGE}")


@dataclass(frozen=True)
class Candidate:
    """Arrays that may be the velocity: one vector array, or scalars by axis."""

    rank: int
    names: Mapping[int, str]

    def __str__(self) -> str:
        return ",".join(self.names.values())

    @property
    def unit(self) -> str | None:
        units = {parse_label(name).unit for name in self.names.values()} - {None}
        if len(units) > 1:
            raise InputError(f"the components of '{self}' are in different units")
        return next(iter(units), None)

    def values(self, arrays: Mapping[str, Array]) -> Array:
        columns = {axis: floating(arrays[name]) for axis, name in self.names.items()}
        first = next(iter(columns.values()))
        if first.ndim == 2:
            return first
        return side_by_side(columns, max(columns) + 1)


def velocity_candidates(arrays: Mapping[str, Array]) -> list[Candidate]:
    """Everything that could be the velocity, the surest first."""
    stored = [name for name, values in arrays.items() if values.shape[1:] in ((2,), (3,))]
    found = [Candidate(_rank(parse_label(name).key), {0: name}) for name in stored]
    for vector in find_vectors(name for name, values in arrays.items() if values.ndim == 1):
        if (rank := _rank(vector.stem)) < UNNAMED and all(vector.names != other.names for other in found):
            found.append(Candidate(rank, vector.names))
    return sorted((candidate for candidate in found if candidate.rank <= UNNAMED), key=lambda c: c.rank)


def choose_velocity(candidates: list[Candidate], arrays: Mapping[str, Array]) -> Candidate:
    """The surest candidate. Where equally sure ones hold different values, the user has to choose."""
    best = [candidate for candidate in candidates if candidate.rank == candidates[0].rank]
    # PIV exports repeat the vectors in pixels beside the calibrated ones.
    best = [c for c in best if Units(velocity=c.unit).metres_per_second or not (c.unit or "").startswith("px")] or best
    if any(not np.array_equal(best[0].values(arrays), c.values(arrays), equal_nan=True) for c in best[1:]):
        choices = " or ".join(f"--velocity '{candidate}'" for candidate in best)
        raise InputError(f"several arrays could be the velocity; choose with {choices}")
    return best[0]


def named_velocity(wanted: tuple[str, ...], arrays: Mapping[str, Array]) -> Candidate:
    """The arrays that the user named. A single name may also be what the components' names share."""
    scalars = [name for name, values in arrays.items() if values.ndim == 1]
    key = parse_label(wanted[0]).key
    family = [vector for vector in find_vectors(scalars) if vector.stem == key]
    if len(wanted) == 1 and family and arrays.get(wanted[0], np.empty(0)).ndim == 1:
        return Candidate(MOMENTUM if _rank(key) == MOMENTUM else VELOCITY, family[0].names)
    names = [named_array(name, arrays) for name in wanted]
    shapes = [arrays[name].shape[1:] for name in names]
    if shapes not in ([(2,)], [(3,)], [(), ()], [(), (), ()]):
        raise InputError(f"--velocity needs one vector array, or two or three scalar ones, not '{','.join(wanted)}'")
    vector = next((vector for vector in find_vectors(names) if list(vector.names.values()) == names), None)
    is_momentum = _rank(vector.stem if vector else key) == MOMENTUM
    return Candidate(MOMENTUM if is_momentum else VELOCITY, vector.names if vector else dict(enumerate(names)))


def named_array(wanted: str, arrays: Mapping[str, Array]) -> str:
    """The array that the user means, who may leave out its unit and letter case."""
    if wanted in arrays:
        return wanted
    alike = [name for name in arrays if parse_label(name).key == parse_label(wanted).key]
    if len(alike) != 1:
        raise unknown("array", wanted, alike or arrays)
    return alike[0]


def scalar_candidates(patterns: tuple[str, ...], arrays: Mapping[str, Array]) -> list[str]:
    """The scalar arrays that match the first pattern that any matches."""
    for pattern in patterns:
        if names := [n for n, x in arrays.items() if x.ndim == 1 and re.fullmatch(pattern, parse_label(n).key)]:
            return names
    return []


def _rank(key: str) -> int:
    if _NEVER_VELOCITY.fullmatch(key):
        return UNNAMED + 1
    return next((rank for rank, pattern in _RANKS.items() if re.fullmatch(pattern, key)), UNNAMED)
