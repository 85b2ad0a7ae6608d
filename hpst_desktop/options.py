"""Options are declared once, as a dataclass. Flags, forms and validation all read that declaration."""

import dataclasses
import math
import numbers
import re
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from hpst_desktop.errors import InputError, PluginError, unknown

T = TypeVar("T")
Named = Literal["field", "patch", "file", "output"]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {int: "a whole number", float: "a finite number", bool: "yes or no", str: "text"}


def option(
    default: T,
    help: str,
    *,
    minimum: float | None = None,
    above: float | None = None,
    maximum: float | None = None,
    positional: bool = False,
    repeated: bool = False,
    names: Named | None = None,
) -> T:
    """Declare a dataclass field as an option.

    `above` is a lower bound that is itself excluded. A `repeated` tuple takes its flag once for each item, so the
    items may hold commas. `names` says what a text refers to, so that a form can offer a choice.
    """
    details = {"help": help, "minimum": minimum, "above": above, "maximum": maximum}
    details |= {"positional": positional, "repeated": repeated, "names": names}
    return dataclasses.field(default=default, metadata=details)


@dataclass(frozen=True)
class NoOptions:
    """The options of a record that has none."""


@dataclass(frozen=True)
class Option:
    """One declared option, in the form that front ends need."""

    name: str
    kind: type
    default: Any
    choices: tuple[str, ...] = ()
    many: bool = False
    help: str = ""
    minimum: float | None = None
    above: float | None = None
    maximum: float | None = None
    positional: bool = False
    repeated: bool = False
    names: Named | None = None

    @property
    def separator(self) -> str:
        return "\n" if self.repeated else ","

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def parse(self, value: Any) -> Any:
        """Check a Python value, or the text that a user typed, and return it as the declared type."""
        if self.default is None and (value is None or (isinstance(value, str) and not value and not self.positional)):
            return None
        if not self.many:
            return self._parse_one(value)
        if isinstance(value, str):
            value = [item.strip() for item in value.strip().split(self.separator)] if value.strip() else []
        return tuple(map(self._parse_one, [value] if isinstance(value, numbers.Number) else value))

    def text(self, value: Any) -> str:
        """The text that `parse` turns back into the value."""
        if value is None:
            return ""
        return self.separator.join(map(str, value)) if self.many else str(value)

    def _parse_one(self, given: Any) -> Any:
        try:
            value = _convert(given, self.kind)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f"{self.flag} must be {_WANTED[self.kind]}, not '{given}'") from None
        if self.choices and value not in self.choices:
            raise InputError(f"{self.flag} must be one of {', '.join(self.choices)}, not '{given}'")
        if self.minimum is not None and value < self.minimum:
            raise InputError(f"{self.flag} must be at least {self.minimum}, not {given}")
        if self.above is not None and value <= self.above:
            raise InputError(f"{self.flag} must be above {self.above}, not {given}")
        if self.maximum is not None and value > self.maximum:
            raise InputError(f"{self.flag} must be at most {self.maximum}, not {given}")
        return value


def describe(declaration: type) -> dict[str, Option]:
    """The options of a dataclass, by name."""
    hints = typing.get_type_hints(declaration)
    return {field.name: _describe(field, hints[field.name]) for field in dataclasses.fields(declaration)}


def build(declaration: type[T], values: Mapping[str, Any]) -> T:
    """An instance of the dataclass, from checked values and the defaults."""
    known = describe(declaration)
    for name in values.keys() - known.keys():
        raise unknown("option", name, known)
    return declaration(**{name: known[name].parse(value) for name, value in values.items()})


def split_inline(text: str) -> tuple[str, dict[str, str]]:
    """Split `knn:k=20` or `vortex-street:points=500,seed=1` into a name and its options."""
    name, _, rest = text.partition(":")
    items = re.split(r",(?=\s*[A-Za-z_][\w-]*\s*=|$)", rest)  # other commas are part of a value
    pairs = (item.partition("=") for item in items if item)
    return name, {key.strip().replace("-", "_"): value for key, _, value in pairs}


def grid_shape(text: str) -> list[int]:
    if not re.fullmatch(r"\d{1,9}(x\d{1,9})+", text.lower()):
        raise InputError(f"--grid must be like 200x100, not '{text}'")
    return list(map(int, re.findall(r"\d+", text)))


def _describe(field: dataclasses.Field[Any], hint: Any) -> Option:
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        hint = next(member for member in typing.get_args(hint) if member is not type(None))
    many = typing.get_origin(hint) is tuple
    if many:
        hint = typing.get_args(hint)[0]
    choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
    kind = str if choices else hint
    if kind not in _WANTED or field.default is dataclasses.MISSING:
        raise PluginError(
            f"option '{field.name}' needs a default, and a type among int, float, bool, str, Literal and tuple"
        )
    return Option(field.name, kind, field.default, choices, many, **field.metadata)


def _convert(value: Any, kind: type) -> Any:
    if kind is bool:
        return _TRUTH[str(value).lower()]
    converted = kind(value)
    if kind is float and not math.isfinite(converted):
        raise ValueError(value)
    if kind is int and not isinstance(value, str) and converted != value:
        raise ValueError(value)
    return converted
