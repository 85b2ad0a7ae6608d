"""Bytes to text, and text to cells."""

import re

import charset_normalizer
import polars as pl

from hpst_desktop.plugin import InputError

HEAD_BYTES = 1 << 15
# A line that begins with a spreadsheet's error value, such as #DIV/0!, is a row and no comment.
_COMMENT, _ERROR_VALUE = r"^\s*(#|%|//|!)", r"^\s*#(N/A|[A-Z/0]+[!?])"
NO_VALUE = ("", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "#div/0!", "#value!", "#num!", "-nan(ind)")

_QUOTED = r'"(?:[^"]|"")*"'


def encoding_of(start: bytes) -> str:
    guess = charset_normalizer.from_bytes(start, steps=1, threshold=1, cp_isolation=["utf_8", "utf_16", "latin_1"],
                                          language_threshold=1, preemptive_behaviour=False).best()  # fmt: skip
    if guess is None:
        raise InputError("this is not a text file")
    return guess.encoding


def is_comment(line: str) -> bool:
    return bool(re.match(_COMMENT, line)) and not re.match(_ERROR_VALUE, line)


def are_comments(lines: pl.Expr) -> pl.Expr:
    return lines.str.contains(_COMMENT) & ~lines.str.contains(_ERROR_VALUE)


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
