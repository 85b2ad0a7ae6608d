"""Lines of text to cells."""

import re

import polars as pl

from hpst_desktop.plugin import COMMENT, ERROR_VALUE

HEAD_BYTES = 1 << 15
NO_VALUE = ("", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "#div/0!", "#value!", "#num!", "-nan(ind)")

_QUOTED = r'"(?:[^"]|"")*"'


def are_comments(lines: pl.Expr) -> pl.Expr:
    return lines.str.contains(COMMENT) & ~lines.str.contains(ERROR_VALUE)


def cell_pattern(separator: str | None) -> str:
    """Matches one cell of a line that has had a separator added at its end. None stands for any white space."""
    if separator is None:
        return rf"(?:{_QUOTED}|\S+)\s+"
    mark = re.escape(separator) if separator != "\t" else r"\t"
    return rf"(?: *{_QUOTED} *|[^{mark}]*){mark}"


def split_cells(line: str, separator: str | None) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    cells = re.findall(cell_pattern(separator), line + (separator or " "))
    return [cell[:-1].strip().removeprefix('"').removesuffix('"').replace('""', '"').strip() for cell in cells]
