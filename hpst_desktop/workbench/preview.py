"""What the import dialog shows of a source before it is opened."""

import glob
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.errors import HpstError
from hpst_desktop.formatting import shown
from hpst_desktop.options import describe
from hpst_desktop.reading import read_series
from hpst_desktop.sources import frames_of, reader_for
from hpst_desktop.summary import info
from hpst_desktop.workbench.cases import table_at

_ROWS = 8
_FACTS = (
    "reader",
    "samples",
    "valid",
    "location",
    "dimension",
    "steps",
    "bounds",
    "speed",
    "arrays",
    "units",
    "masked",
)


@dataclass(frozen=True)
class Preview:
    rows: list[list[str]]  # the first of a text table, as the file has them, after its header or a row of blanks
    facts: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)  # that the options may name
    problem: str = ""


def wants_options(error: Exception) -> bool:
    """Whether a failure to read is one that a reading option can mend."""
    return isinstance(error, HpstError) and any(x.flag in str(error) for x in describe(ReadOptions).values())


def as_one_source(paths: Sequence[Path]) -> list[str]:
    """Files that are all the frames of one numbered run become its glob. Others are each a source."""
    if len(paths) > 1 and all(path.is_file() for path in paths):
        pieces = [re.split(r"(\d+)", path.name) for path in paths]
        if len({(path.parent, *parts[::2]) for path, parts in zip(paths, pieces, strict=True)}) == 1:
            name = "".join(glob.escape(x[0]) if len(set(x)) == 1 else "*" for x in zip(*pieces, strict=True))
            pattern = str(Path(glob.escape(str(paths[0].parent))) / name)
            if set(frames_of(pattern)) == set(paths):
                return [pattern]
    return list(map(str, paths))


def preview(source: str, options: Mapping[str, Any]) -> Preview:
    """Of a table of cases, its last case, since the options are for reading those."""
    try:
        source = str(table.files[-1]) if (table := table_at(source)) else source
    except HpstError as error:
        return Preview([], problem=str(error))
    rows = _first_rows(source)
    try:
        series = read_series(source, **options)
        facts = info(series)
    except HpstError as error:
        problem = str(error).removeprefix(f"{source}: ")
        return Preview(rows, arrays=re.findall(r"--velocity '([^']*)'", problem), problem=problem)
    used = [name for kind, name in facts["arrays"].items() if kind in ("velocity", "pressure", "density")]
    return Preview(rows, [(name, shown(facts[name])) for name in _FACTS], facts["notes"], [*used, *facts["fields"]])


def _first_rows(source: str) -> list[list[str]]:
    with suppress(HpstError, OSError):
        if reader_for(path := frames_of(source)[0]).name == "table":
            return _split(path)
    return []


def _split(path: Path) -> list[list[str]]:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    text = start.decode("utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    lines = [line for line in text.splitlines()[: -1 if len(start) == 1 << 16 else None] if line.strip()][:300]
    last = lines[-1].strip() if lines else ""
    separator = next(
        (x for x in ";\t|" if x in last), "," if "," in last and not re.search(r"\d +[-\d]", last) else None
    )
    rows = [[cell.strip(' "') for cell in line.strip().rstrip(separator).split(separator)] for line in lines]
    numeric = [sum(bool(re.fullmatch(r"[-+]?[\d.,]+([eEdD][-+]?\d+)?", x)) for x in row) > len(row) / 2 for row in rows]
    if not any(numeric):
        return []
    width = Counter(len(row) for row, is_data in zip(rows, numeric, strict=True) if is_data).most_common(1)[0][0]
    first = next(index for index, row in enumerate(rows) if numeric[index] and len(row) == width)
    header = rows[first - 1] if first and len(rows[first - 1]) == width else [""] * width
    return [[name.lstrip("#% ") for name in header], *(row for row in rows[first : first + _ROWS] if len(row) == width)]
