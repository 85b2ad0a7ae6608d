"""CSV tables in which text stays text when a spreadsheet opens them."""

import csv
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

Row = Mapping[str, Any]

# A formula starts a cell, and where the list separator is a semicolon or a tab, one of those starts a cell too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@])")
_NUMBER_OR_DATE = re.compile(r"\s*[.\d][-+\d\s.,:/%eE]*")


def write_table(path: Path, rows: Callable[[], Iterable[Row]], last: Iterable[str] = ()) -> None:
    """The rows are gone through twice, so that they need not fit in memory. `last` names the closing columns."""
    found = dict.fromkeys(name for row in rows() for name in row)
    closing = [name for name in last if name in found]
    columns = [name for name in found if name not in closing] + closing
    # Excel needs the byte-order mark to take the text for UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(name)) for name in columns] for row in rows())


def flattened(name: str, value: Any) -> dict[str, Any]:
    """A column for each part of a vector or a dict."""
    if not isinstance(value, dict | list):
        return {name: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {column: cell for key, part in parts for column, cell in flattened(f"{name}_{key}", part).items()}


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    return f"'{text}" if _NUMBER_OR_DATE.fullmatch(text) else _FORMULA.sub(r"\1'", text)
