"""Find the columns that say where and when."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from hpst_desktop.plugin import METRES, SECONDS, Array, InputError, find_vectors, parse_label, side_by_side

# What the names of position columns share, from the surest. OpenFOAM calls cell centres C.
_STEMS = (r"|x|coord(inate)?s?|points?|pos(ition)?s?|loc(ation)?", r"(cell)?cent(roid|er|re)s?|c|nodes?|grid")
_TIME = re.compile(r"t|time|(flow|physical|solution)time")


@dataclass(frozen=True, eq=False)
class Positions:
    points: Array
    names: list[str]
    unit: str | None


def names_positions(names: Iterable[str]) -> bool:
    return bool(position_names(names))


def position_names(names: Iterable[str]) -> list[dict[int, str]]:
    """The equally likely sets of position columns, by axis. Calibrated ones win over pixels and indices."""
    vectors = [v for v in find_vectors(names) if v.stem or v.alphabet == "xyz"]
    for stem in _STEMS:
        if found := [v.names for v in vectors if re.fullmatch(stem, v.stem) and v.alphabet != "uvw"]:
            physical = [axes for axes in found if any(parse_label(name).unit in METRES for name in axes.values())]
            return physical or [axes for axes in found if any(parse_label(n).unit for n in axes.values())] or found
    return []


def find_positions(columns: Mapping[str, Array]) -> Positions:
    found = position_names(columns)
    if not found:
        listed = ", ".join(list(columns)[:12])
        raise InputError(f"none of the columns ({listed}) are known as x and y; name them, as in --columns=x,y,u,v")
    candidates = [_positions(axes, columns) for axes in found]
    if any(not np.array_equal(other.points, candidates[0].points) for other in candidates[1:]):
        choices = " or ".join(",".join(candidate.names) for candidate in candidates)
        raise InputError(f"the positions could be {choices}; choose with --columns")
    return candidates[0]


def _positions(axes: Mapping[int, str], columns: Mapping[str, Array]) -> Positions:
    units = {axis: parse_label(name).unit for axis, name in axes.items()}
    unit = next(filter(None, units.values()), None)
    along = {}
    for axis, name in axes.items():
        own = units[axis]
        along[axis] = (
            columns[name] * (METRES[own] / METRES[unit])
            if own != unit and own in METRES and unit in METRES
            else columns[name]
        )
    return Positions(side_by_side(along, 3), list(axes.values()), unit)


def find_time(columns: Mapping[str, Array], positions: Positions) -> tuple[str, Array] | None:
    """The time column in seconds, or else a column of frame numbers."""
    for pattern in (_TIME, re.compile(r"frame(id|number|no)?")):
        for name, values in columns.items():
            label = parse_label(name)
            if pattern.fullmatch(label.key) and (label.key != "t" or _is_time(name, columns, positions)):
                return name, values * SECONDS.get(label.unit or "s", 1)
    return None


def _is_time(name: str, columns: Mapping[str, Array], positions: Positions) -> bool:
    """A capital T is a temperature, unless positions repeat or it stands among them, as in x,y,T,u,v."""
    if parse_label(name).unit in SECONDS or name == "t":
        return True
    if name != "T":
        return False
    order = list(columns)
    beside = order.index(name) <= len(positions.names) and np.unique(columns[name]).size <= len(positions.points) / 4
    return beside or 2 * len(np.unique(positions.points, axis=0)) <= len(positions.points)
