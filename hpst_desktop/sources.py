"""Work out which files a source names, and which reader opens each."""

import glob
import re
from collections import defaultdict
from pathlib import Path

from hpst_desktop.errors import InputError
from hpst_desktop.host import call, host
from hpst_desktop.options import split_inline
from hpst_desktop.plugin.records import Reader, Sample

_SNIFFED_BYTES = 1 << 16


def is_sample(source: object) -> bool:
    """A bare name is a sample even beside an output folder of that name; ./name is the folder."""
    return isinstance(source, str) and split_inline(source)[0] in host().records(Sample)


def matching(pattern: Path) -> list[Path]:
    """The folders in a glob that exist are taken as they are named, even with a [ in the name."""
    root = next((folder for folder in pattern.parents if folder.is_dir()), Path(pattern.anchor))
    names = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207 - no hidden files
    return [root / name for name in names]


def frames_of(source: str) -> list[Path]:
    """The file, case folder or frames that the source names, in natural order."""
    path = Path(source).expanduser()
    if not source:
        raise InputError("no source was given")
    if path.is_file() or (path.is_dir() and _candidates(path) and reader_or_none(path)):
        return [path]
    if path.is_dir():
        return _sequence_in(path)
    if path.exists():
        raise InputError(f"{source}: this is neither a regular file nor a folder")
    if not re.search(r"[*?\[]", source):
        samples = ", ".join(host().records(Sample))
        raise InputError(f"{source}: no such file or folder" + ("" if path.suffix else f" (samples: {samples})"))
    if not (matches := matching(path)):
        raise InputError(f"{source}: no file matches")
    return in_natural_order(matches)


def reader_for(path: Path) -> Reader:
    # An empty file may only mark a case folder, as case.foam does.
    if path.is_file() and not path.stat().st_size and not any("/" in r.suffixes for r in _candidates(path)):
        raise InputError("the file is empty")
    if reader := reader_or_none(path):
        return reader
    if expected := _candidates(path):
        raise InputError(f"its content is not that of {' or '.join(reader.summary for reader in expected)}")
    raise InputError(f"no reader opens '{path.suffix or path.name}' files; `hpst plugins` lists the formats")


def reader_or_none(path: Path) -> Reader | None:
    start = b""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(_SNIFFED_BYTES)
    return next((r for r in _candidates(path) if r.accepts is None or call(r.accepts, path, start)), None)


def in_natural_order(paths: list[Path]) -> list[Path]:
    """Puts `f2` before `f10`, and `t0.25` before `t0.5`. But `r1.10` beside `r1.9` counts, and is no decimal."""
    fractions = [re.findall(r"(?<=\d\.)\d+", path.name) for path in paths]
    counting = any(
        len(set(map(len, digits))) > 1 and any(len(x) > 1 and x.endswith("0") for x in digits)
        for digits in zip(*fractions, strict=False)
    )
    number = r"(\d+)" if counting else r"((?:(?<![^_=/ ])-)?\d+(?:\.\d+)?(?:e[-+]\d+)?)"

    def key(path: Path) -> list[tuple[float, str]]:
        pieces = re.split(number, path.as_posix().lower())
        return [(float(piece), "") if index % 2 else (0, piece) for index, piece in enumerate(pieces)]

    return sorted(paths, key=key)


def _candidates(path: Path) -> list[Reader]:
    name = "/" if path.is_dir() else path.name.lower()
    readers = host().records(Reader).values()
    matching = [reader for reader in readers if re.search(f"({'|'.join(map(_pattern, reader.suffixes))})$", name)]
    return sorted(matching, key=lambda reader: reader.accepts is None)


def _pattern(suffix: str) -> str:
    return re.escape(suffix).replace(r"\#", r"\d")


def _sequence_in(folder: Path) -> list[Path]:
    """The one run of files whose names differ only in their numbers."""
    groups: dict[str, list[Path]] = defaultdict(list)
    for path in folder.iterdir():
        if not path.name.startswith(".") and path.is_file() and _candidates(path):
            groups[re.sub(r"\d+(\.\d+)?(e[-+]\d+)?", "*", path.name.lower())].append(path)
    indexes = {pattern: paths for pattern, paths in groups.items() if pattern.endswith((".pvd", ".series", ".nek*"))}
    runs = indexes or {pattern: paths for pattern, paths in groups.items() if len(paths) > 1} or groups
    if not runs:
        raise InputError(f"{folder}: the folder holds no file that can be read")
    if len(runs) > 1:
        examples = sorted(re.sub(r"\d+", "*", p[0].stem) + p[0].suffix if p[1:] else p[0].name for p in runs.values())
        raise InputError(f"{folder}: the folder holds several data sets; name one of {', '.join(examples[:8])}")
    return in_natural_order(next(iter(runs.values())))
