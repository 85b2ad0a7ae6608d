"""Read a table of cases: a `file` column, and a column for each parameter."""

import csv
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.text import encoding_of, is_comment
from hpst_desktop.errors import InputError

LARGEST_TABLE = 16 << 20  # bytes
_SEPARATORS = ",;\t| "
_REMARKS = ("comment", "comments", "description", "note", "notes", "remark", "remarks")
_GROUPING_SPACE = r"(?<=\d)\s(?=\d{3}(?!\d))"
_THOUSANDS = r"[-+−]?[1-9]\d{0,2}[.,]\d{3}"


@dataclass(frozen=True, eq=False)
class CaseTable:
    path: Path
    files: tuple[Path, ...]
    names: tuple[str, ...]
    values: Array  # (cases, parameters)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.files)

    def rows(self, chosen: Array) -> "CaseTable":
        return replace(self, files=tuple(np.array(self.files)[chosen]), values=self.values[chosen])


def read_cases(path: "str | os.PathLike[str] | CaseTable") -> CaseTable:
    """Files are named from the table's own folder. A column of labels that are all different is left out."""
    if isinstance(path, CaseTable):
        return path
    source = Path(path).expanduser()
    try:
        header, rows, separator = _cells(source)
        columns = {name: [row[index] for row in rows.values()] for index, name in enumerate(header) if name}
        files = tuple(_case_file(source.parent, *x) for x in zip(rows, columns.pop("file"), strict=True))
        labels = [name for name, cells in columns.items() if name.lower() in _REMARKS or _are_labels(cells)]
        _check_points([cell for name in columns if name not in labels for cell in columns[name]], separator)
        numbers = {name: _numbers(name, columns[name], list(rows), separator) for name in columns if name not in labels}
    except (InputError, csv.Error) as error:
        raise InputError(f"{source}: {error}") from None
    values = np.array(list(numbers.values())).reshape(len(numbers), len(files)).T
    return CaseTable(source, files, tuple(numbers), values, tuple(f"The column '{x}' is no parameter." for x in labels))


def _cells(source: Path) -> tuple[list[str], dict[int, list[str]], str]:
    """The header, each row that is not empty by its line, and the separator."""
    if not source.is_file():
        raise InputError("no such table of cases")
    if source.stat().st_size > LARGEST_TABLE:
        raise InputError(f"a table of cases may have at most {LARGEST_TABLE >> 20} MB")
    content = source.read_bytes()
    lines = content.decode(encoding_of(content), errors="replace").lstrip("\ufeff").splitlines()
    start, separator = _find_header(lines)
    reader = csv.reader([lines[start].lstrip("#% "), *lines[start + 1 :]], delimiter=separator, skipinitialspace=True)
    header, *cells = [[cell.strip() for cell in row] for row in reader]
    header = ["file" if name.lower() == "file" else name for name in header]
    counts = Counter(map(str.lower, header))
    if repeated := [name for name in header if name and counts[name.lower()] > 1]:
        raise InputError(f"there are two columns named '{repeated[0]}'")
    rows = {line: row for line, row in enumerate(cells, start + 2) if any(row) and not _is_remark(row[0])}
    for line, row in rows.items():
        if any(row[len(header) :]):
            raise InputError(f"line {line} has {len(row)} cells, but the header has {len(header)}")
        row += [""] * (len(header) - len(row))
    if start + 2 in rows and _are_units(rows[start + 2], header.index("file")):
        del rows[start + 2]
    if not rows:
        raise InputError("it lists no cases")
    return header, rows, separator


def _find_header(lines: Sequence[str]) -> tuple[int, str]:
    """Spaces are tried last, since a title may hold the word."""
    for separators in (_SEPARATORS[:-1], _SEPARATORS[-1:]):
        for index, line in enumerate(lines):
            for separator in separators:
                if "file" in (cell.strip(' "#%').lower() for cell in line.split(separator)):
                    return index, separator
    raise InputError("there is no column named 'file'")


def _is_remark(first_cell: str) -> bool:
    """Only # marks one, since a path may begin with // or %."""
    return first_cell.startswith("#") and is_comment(first_cell)


def _are_units(row: Sequence[str], file_column: int) -> bool:
    return not row[file_column].strip("[]()-") and all(math.isnan(_number(cell)) for cell in row)


def _case_file(folder: Path, line: int, cell: str) -> Path:
    path = folder / Path(cell.replace("\\", "/")).expanduser()
    if not cell or not os.path.exists(path):  # noqa: PTH110 - false, and no error, for a name that is too long
        raise InputError(f"line {line}: {f'there is no file {path}' if cell else 'no file is named'}")
    return path


def _number(cell: str) -> float:
    try:
        return float(re.sub(_GROUPING_SPACE, "", cell).replace("−", "-").replace(",", "."))
    except ValueError:
        return math.nan


def _are_labels(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(set(filled)) == len(filled) and not any(re.match(r"[-+−]?[.,]?\d", cell) for cell in filled)


def _check_points(cells: Sequence[str], separator: str) -> None:
    """Where commas may be the decimal mark, a point before three digits may mark thousands."""
    with_point, commas = [cell for cell in cells if "." in cell], any("," in cell for cell in cells)
    if (commas or separator == ";") and with_point and all(re.fullmatch(_THOUSANDS, cell) for cell in with_point):
        raise InputError(f"the point in '{with_point[0]}' may mark decimals or thousands; write a comma or none")


def _numbers(name: str, cells: Sequence[str], lines: Sequence[int], separator: str) -> list[float]:
    with_comma = [cell for cell in cells if "," in cell]
    if with_comma and separator != ";" and all(re.fullmatch(_THOUSANDS, x) for x in with_comma):
        raise InputError(f"the comma in {name} '{with_comma[0]}' may mark decimals or thousands; write a point or none")
    for line, cell in zip(lines, cells, strict=True):
        if not math.isfinite(_number(cell)):
            raise InputError(f"line {line}: {name} must be a number, not '{cell}'; number its kinds, or remove it")
    return list(map(_number, cells))
