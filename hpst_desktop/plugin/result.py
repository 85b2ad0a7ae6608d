"""What an analysis or a tool returns: plain data that every front end can show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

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

    def __getitem__(self, name: str) -> Any:
        return {**self.curves, **self.tables, **self.fields, **self.numbers}[name]
