"""What an analysis or a tool returns: plain data that every front end can show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow

Table = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Curve:
    """Named lines over one axis. The labels carry the units."""

    x: Array
    lines: Mapping[str, Array]
    x_label: str = ""
    y_label: str = ""
    log_y: bool = False

    def __post_init__(self) -> None:
        for name, values in self.lines.items():
            if np.ndim(self.x) != 1 or np.shape(values) != np.shape(self.x):
                raise ValueError(f"the line '{name}' has shape {np.shape(values)}, but its x has {np.shape(self.x)}")


@dataclass(frozen=True, eq=False)
class Result:
    """`result[name]` finds a number, a field, a table or a curve."""

    numbers: Mapping[str, Any] = field(default_factory=dict)
    fields: Mapping[str, Array] = field(default_factory=dict)  # one row for each sample
    tables: Mapping[str, Table] = field(default_factory=dict)  # rows that share their keys
    units: Mapping[str, str | None] = field(default_factory=dict)  # of numbers and fields, by name
    notes: Sequence[str] = ()
    exit_code: int = 0
    flow: Flow | None = None  # set by the host: the analysed flow, with the fields added

    curves: Mapping[str, Curve] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("numbers", "fields", "tables", "units", "curves"):
            named = getattr(self, name)
            if not isinstance(named, Mapping) or not all(isinstance(key, str) for key in named):
                raise TypeError(f"a Result's {name} must be a dict with names as its keys")
        if not all(
            isinstance(x, Sequence) and all(isinstance(row, Mapping) for row in x) for x in self.tables.values()
        ):
            raise TypeError("each of a Result's tables must be a list of dicts")
        if not all(isinstance(curve, Curve) for curve in self.curves.values()):
            raise TypeError("each of a Result's curves must be a Curve")
        if isinstance(self.notes, str):
            object.__setattr__(self, "notes", [self.notes])

    def __getitem__(self, name: str) -> Any:
        return {**self.curves, **self.tables, **self.fields, **self.numbers}[name]
