"""Read a text table, whoever wrote it."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, Mesh, ReadOptions, Series, encoding_of
from hpst_io.tables.columns import flow_from_columns
from hpst_io.tables.layout import Layout, find_layout
from hpst_io.tables.numbers import parse_rows
from hpst_io.tables.positions import names_positions
from hpst_io.tables.text import HEAD_BYTES

LONGEST_HEAD = 1 << 24
_FEWEST_LINES = 100


def read(path: Path, options: ReadOptions) -> Flow | Series:
    source, lines = _opened(path)
    layout = find_layout(lines)
    names = _names(layout, options)
    wanted = [
        i for i in range(layout.width) if i not in layout.text_columns and (not names or names[i] not in ("", "_"))
    ]
    if not wanted:
        raise InputError("no column of numbers is left to read")
    values, notes = parse_rows(source, layout, wanted)
    preamble = layout.preamble
    if names:
        columns = named_columns([names[index] for index in wanted], values)
    else:
        columns, preamble = dict(zip(_openpiv_names(values), values, strict=True)), "OpenPIV"
        notes.append(f"With no header, this grid is read as OpenPIV's {', '.join(columns)}; --columns names others.")
    data = flow_from_columns(columns, options, preamble)
    return Series.of(data).map(lambda flow: flow.with_notes(*notes)) if notes else data


def named_columns(names: Sequence[str], values: Sequence[Array]) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for name, column in zip(names, values, strict=True):
        if name in columns and not np.array_equal(columns[name], column, equal_nan=True):
            raise InputError(f"two different columns are named '{name}'; tell them apart with --columns")
        columns[name] = column
    return columns


def given_names(options: ReadOptions, width: int) -> list[str]:
    if len(options.columns) != width:
        raise InputError(f"--columns has {len(options.columns)} names, but the table has {width} columns")
    return list(options.columns)


def _opened(path: Path) -> tuple[Path | bytes, list[str]]:
    """UTF-8 text with line feeds, as a path where the file is that already, and its first whole lines."""
    with path.open("rb") as file:
        start = file.read(HEAD_BYTES)
        while start.count(b"\n") < _FEWEST_LINES and len(start) < LONGEST_HEAD and (more := file.read(len(start))):
            start += more
        whole = not file.read(1)
    encoding = encoding_of(start)
    head = start.decode(encoding, errors="replace").lstrip("\ufeff")
    if "\0" in head:
        raise InputError("this is binary data, not a table of text")
    source: Path | bytes = path
    if encoding != "utf_8" or "\n" not in head:
        source = path.read_text(encoding, errors="replace").encode()
        head = head.replace("\r\n", "\n").replace("\r", "\n")
    lines = head.split("\n")
    return source, lines if whole else lines[:-1]


def _names(layout: Layout, options: ReadOptions) -> list[str] | None:
    if options.columns:
        return given_names(options, layout.width)
    if davis := re.match(r"#DaVis .*vector.*", layout.preamble):
        stated = re.findall(r'"([^"]*)"', davis[0]) or [""]
        dimension = 3 if layout.width >= 6 else 2
        positions, velocity = (
            [f"{x} [{stated[1 % len(stated)]}]" for x in "xyz"],
            [f"{u} [{stated[-1]}]" for u in "uvw"],
        )
        known = positions[:dimension] + velocity[: layout.width - dimension]
        return known + [f"column_{index + 1}" for index in range(len(known), layout.width)]
    above = re.split(r"[\s,;|\"#%]+", layout.preamble.rstrip().rpartition("\n")[2].strip(' #%"'))
    if not layout.names and names_positions(above):
        hint = "decimal commas need another separator, or quotes" if layout.separator == "," else "see --columns"
        raise InputError(f"the header has {len(above)} names, but the rows have {layout.width} cells; {hint}")
    return layout.names


def _openpiv_names(values: list[Array]) -> list[str]:
    """OpenPIV writes x, y, u, v on a grid, and then flags or a signal-to-noise ratio."""
    flags = [bool(np.isin(column, (0, 1)).all()) for column in values[4:]]
    if len(values) not in (4, 5, 6) or flags[1:] == [False] or Mesh(np.column_stack(values[:2])).lattice is None:
        example = ",".join([*"xyuv", *"_" * (len(values) - 4)][: len(values)])
        raise InputError(f"the table has no header; name its {len(values)} columns, as in --columns={example}")
    return [*"xyuv", *(["flags", "mask"][-len(flags) :] if all(flags) else ["column_5", "mask"])][: len(values)]
