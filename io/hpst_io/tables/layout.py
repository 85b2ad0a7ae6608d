"""Work out from a table's first lines how it is laid out: separator, header, and where the numbers start."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from hpst_desktop.plugin import InputError, is_comment, standard_unit
from hpst_io.tables.positions import names_positions
from hpst_io.tables.text import NO_VALUE, split_cells

_SEPARATORS = (",", ";", "\t", "|", None)
_NUMBER = re.compile(
    r"(?i)[-+−]?(\d[\d.,'\u00a0\u202f]*(?<!,)|[.,]\d+)([ed][-+−]?\d+)?|[-+]?(nan|inf|infinity)|true|false"
)
_SAMPLE_ROWS = 16


@dataclass(frozen=True)
class Layout:
    separator: str | None
    decimal_comma: bool
    first_row: int  # lines before the numbers
    width: int  # cells in a row, less any empty ones that end it
    names: list[str] | None
    text_columns: frozenset[int]
    preamble: str


def find_layout(lines: list[str]) -> Layout:
    filled = [line for line in lines if line.strip(" \t\r,;|") and not is_comment(line)]
    sample = filled[:: 1 + len(filled) // _SAMPLE_ROWS] + filled[-2:]
    separator, rows = max(((s, _number_rows(sample, s)) for s in _SEPARATORS), key=lambda tried: _score(tried[1]))
    if not rows:
        raise InputError("there are no rows of numbers")
    width = max(_filled_width(row) for row in rows)
    columns = list(zip(*(row[:width] for row in rows), strict=True))
    text_columns = frozenset(
        i for i, cells in enumerate(columns) if any(map(_is_text, cells)) and not any(map(_is_number, cells))
    )

    names, first_row = _header(lines, separator, width, len(rows[0]))
    comma = separator != "," and any("," in cell for row in rows for cell in row if _is_number(cell))
    return Layout(
        separator, comma, first_row, len(names or range(width)), names, text_columns, "\n".join(lines[:first_row])
    )


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _is_text(cell: str) -> bool:
    return not _is_number(cell) and cell.lower() not in NO_VALUE


def _filled_width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _number_rows(lines: list[str], separator: str | None) -> list[list[str]]:
    """The rows with two or more numbers that have the commonest length."""
    rows = [row for line in lines if len(row := split_cells(line, separator)) > 1 and sum(map(_is_number, row)) > 1]
    lengths = Counter(map(len, rows))
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    return [row for row in rows if len(row) == usual]


def _score(rows: list[list[str]]) -> float:
    """Numbers count for a separator. Cells that still hold several count against it."""
    cells = [cell for row in rows for cell in row]
    return (
        sum(1 if _is_number(cell) else -2 * bool(re.search(r"\d\s*[;\t|, ]\s*[-.\d]", cell)) for cell in cells)
        + bool(rows) / 2
    )


def _header(lines: list[str], separator: str | None, width: int, length: int) -> tuple[list[str] | None, int]:
    """The column names if there are any, and the first line of numbers."""
    names, first_row = None, None
    for index, line in enumerate(lines):
        cells = split_cells(line, separator)
        if not is_comment(line) and sum(map(_is_number, cells)) > 1 and len(cells) >= width:
            if first_row is not None:
                break
            first_row = index  # unless a header follows, and this was only a line of settings
        elif fitting := [split for split in _splits(line, separator) if width <= len(split) <= length + 1]:
            if positioned := next((split for split in fitting if names_positions(split)), None):
                return _with_units(positioned, lines, index + 1, separator)
            names = names if first_row is not None else fitting[0]
    if first_row is None:
        raise InputError("there are no rows of numbers")
    short = (i for i in range(first_row) if (row := split_cells(lines[i], separator))[1:] and all(map(_is_number, row)))
    return names, next(short, first_row)


def _splits(line: str, separator: str | None) -> Iterator[list[str]]:
    """Ways to read a line as names. Headers often use another separator than their rows, or spaces in names."""
    line = re.sub(r"^\s*(#+|%+|//|!) ?", "", line.rstrip("\r"))
    spaced = re.findall(r'"[^"]*"|\S+(?:\s+(?:[\[(][^\])]*[\])]\S*|@\s*\S+))*', line)
    ways = [split_cells(line, mark) for mark in dict.fromkeys((separator, *_SEPARATORS)) if mark]
    for cells in (*ways, re.split(r"\s{2,}", line.strip()), spaced):
        if any(map(_is_text, cells)):
            yield [cell.strip('"') for cell in cells[: _filled_width(cells)]]


def _with_units(names: list[str], lines: list[str], index: int, separator: str | None) -> tuple[list[str], int]:
    """Fold a row of units below the header into the names, and step over rules drawn there."""
    while index < len(lines) and not lines[index].strip(" \t\r,;|-=_+:"):
        index += 1
    cells = split_cells(lines[index].lstrip("#% "), separator) if index < len(lines) else []
    units = [standard_unit(cell.strip("[]()")) for cell in cells]
    if not any(units) or sum(map(_is_number, cells)) > 1:
        return names, index
    units += [None] * len(names)
    return [f"{name} [{unit}]" if unit else name for name, unit in zip(names, units, strict=False)], index + 1
