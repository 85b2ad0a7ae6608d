"""Which options are searched, and over which values."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hpst_desktop.errors import InputError, unknown
from hpst_desktop.options import Option, describe
from hpst_desktop.plugin.records import Model

SEED = "seed"
_NOT_SEARCHED = (SEED, "device")  # they say how a fit is run, and not what is fitted
_REACH = 4  # a number with no stated range is tried from a quarter of its value to four times that
_LOG_RATIO = 10
_RANGE = re.compile(r"(.+?)\.\.(.+?)(?::(log|linear))?")

Vary = str | Iterable[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Range:
    """Of whole numbers if its ends are. Both ends belong to it."""

    low: float
    high: float
    log: bool

    def __str__(self) -> str:
        return f"{self.low:g}..{self.high:g}:{'log' if self.log else 'linear'}"


Values = tuple[Any, ...] | Range
Space = Mapping[str, Values]
Choice = Mapping[str, Any]  # a value for each of the searched options


def search_space(model: Model, base: Mapping[str, Any], fixed: Collection[str], vary: Vary, grid: str | None) -> Space:
    """The user's ranges over the named grid. With neither, the model's default grid, or else all its options."""
    declared, asked = describe(model.options), _by_name(vary)
    if grid and grid not in model.searches:
        raise unknown(f"{model.name} grid", grid, model.searches)
    for name in asked:
        if name in fixed:
            raise InputError(f"the option '{name}' is both set and varied; choose one")
        if name == SEED:
            raise InputError("the luckiest seed is no better model; --seeds says how many each trial is run with")
    listed = model.searches.get(grid or "default", {}) if grid or not asked else {}
    space = {}
    for name, values in {**listed, **asked}.items():
        if name not in declared:
            raise unknown(f"{model.name} option", name, declared)
        if name not in fixed:
            space[name] = _values(declared[name], values, base[name])
    if not listed and not asked:
        free = (name for name in declared if name not in fixed and name not in _NOT_SEARCHED)
        space = {name: around for name in free if (around := _around(declared[name], base[name]))}
    if not space:
        raise InputError(f"{model.name} has no option left to search" + ("; see --vary" if declared else ""))
    return space


def listing(values: Values) -> Sequence[Any] | None:
    """All the values, unless they are a continuum."""
    if not isinstance(values, Range):
        return values
    return range(int(values.low), int(values.high) + 1) if isinstance(values.low, int) else None


def size(space: Space) -> float:
    return math.prod(math.inf if each is None else len(each) for each in map(listing, space.values()))


def _by_name(vary: Vary) -> Mapping[str, Any]:
    if isinstance(vary, Mapping):
        return vary
    asked = {}
    for text in [vary] if isinstance(vary, str) else vary:
        name, equals, values = text.partition("=")
        if (name := name.strip().replace("-", "_")) in asked:
            raise InputError(f"--vary names '{name}' twice")
        asked[name] = values if equals else None
    return asked


def _values(option: Option, given: Any, current: Any) -> Values:
    if given is None:
        if around := _around(option, current):
            return around
        raise InputError(f"{option.flag} declares no range; give one, as in --vary {option.name}=1,2,4")
    if isinstance(given, str):
        if option.kind in (int, float) and not option.many and (ends := _RANGE.fullmatch(given.strip())):
            return _range(option, *ends.groups())
        given = [item.strip() for item in given.split(";" if option.many else ",")] if given.strip() else []
    values = tuple(dict.fromkeys(map(option.parse, given if isinstance(given, Iterable) else [given])))
    if not values:
        raise InputError(f"--vary gives no value for '{option.name}'")
    return values


def _range(option: Option, first: str, last: str, scale: str | None) -> Range:
    low, high = option.parse(first), option.parse(last)
    if low >= high:
        raise InputError(f"the range of {option.flag} must rise, and {first}..{last} does not")
    if scale == "log" and low <= 0:
        raise InputError(f"a logarithmic range of {option.flag} must start above 0")
    return Range(low, high, scale == "log" if scale else 0 < low <= high / _LOG_RATIO)


def _around(option: Option, current: Any) -> Values | None:
    """What the declaration alone suggests."""
    if option.many or (option.kind is str and not option.choices):
        return None
    if option.choices or option.kind is bool:
        return option.choices or (False, True)
    floor = max((x for x in (option.minimum, option.above) if x is not None), default=-math.inf)
    ceiling = math.inf if option.maximum is None else option.maximum
    low, high = sorted((current / _REACH, current * _REACH)) if current else (floor, ceiling)
    low, high = max(low, floor), min(high, ceiling)
    if not math.isfinite(high - low):
        return None
    if low == option.above:
        low = math.nextafter(low, high) if option.kind is int else low + (high - low) / 1000
    low, high = (math.ceil(low), math.floor(high)) if option.kind is int else (float(low), float(high))
    return Range(low, high, low > 0) if low < high else None
