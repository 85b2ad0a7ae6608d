"""Work out which inputs a batch's sources name."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hpst_desktop.errors import HpstError, InputError
from hpst_desktop.host import host
from hpst_desktop.jobs.folder import OWN_FOLDER
from hpst_desktop.plugin.records import Reader
from hpst_desktop.sources import frames_of, in_natural_order, is_sample, matching, reader_or_none

Name = str | os.PathLike[str]
SUMMARY = "summary"  # how the names of a batch's own tables start
_WILDCARD = re.compile(r"[*?\[]")


class Input(NamedTuple):
    source: str  # a sample's name, or an absolute path or glob
    label: str  # less the folders that all inputs share

    def stems(self, step: int | None) -> list[str]:
        """Names for its output, best first."""
        whole = re.sub(r'[*?:<>|"\\]|(?<![^/])\.\.(?=/)', "_", self.label)  # a glob may lead upwards
        short = whole if Path(self.source).is_dir() else re.sub(r"(?<=[^/])\.[A-Za-z]\w*$", "", whole)
        return [stem if step is None else f"{stem}_{step:04d}" for stem in (short, whole)]


def find_inputs(sources: Iterable[Name], *, series: bool) -> list[str]:
    """One that is missing or empty among others stays, so that it is reported in its row."""
    samples, paths = [], []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"a batch takes the names of files, folders or samples, not a {type(source).__name__}")
        if not os.fspath(source):
            raise InputError("a source's name is empty")
        if is_sample(source):
            samples.append(str(source))
        else:
            paths += _expanded(Path(source).expanduser(), series=series)
    if not samples and not paths:
        raise InputError("no source was given, or none matches")
    if not samples and not any(os.path.lexists(path) or _WILDCARD.search(str(path)) for path in paths):
        raise InputError(f"{paths[0]}: no such file or folder")
    if not samples and not series and all(path.is_dir() and not _opens(path) for path in paths):
        raise InputError(f"{paths[0]}: no file there can be read; a glob such as '**/*.vtu' looks in subfolders")
    return list(dict.fromkeys([*samples, *map(str, paths)]))


def labelled(sources: list[str]) -> list[Input]:
    folders = {os.path.dirname(source) for source in sources if not is_sample(source)}  # noqa: PTH120 - for speed
    shared = 0
    with suppress(ValueError):  # there are only samples, or several drives
        shared = len(os.path.commonpath(list(folders)))
    return [Input(x, x if is_sample(x) else x[shared:].replace(os.sep, "/").lstrip("/")) for x in sources]


def named_files(source: str) -> list[Path]:
    """The files or the case folder that the source stands for, before any is opened."""
    with suppress(HpstError, OSError):  # reading will say what is wrong
        if not is_sample(source):
            return [Path(source)] if Path(source).is_file() else frames_of(source)
    return []


def _expanded(path: Path, *, series: bool) -> list[Path]:
    named = os.path.lexists(path) or not _WILDCARD.search(str(path))
    matches = [path] if named else matching(path)
    if not matches:
        raise InputError(f"{path}: no file matches")
    if series and not named and not any(match.is_dir() for match in matches):
        return [path.absolute()]
    found = []
    for match in matches:
        if "**" in path.parts and not named and match.is_dir():  # the glob goes through its files itself
            found += [match] if _opens(match) else []
        else:
            found += (_inside(match) if match.is_dir() and not series else []) or [match]
    return [x.resolve() if x.name in ("", "..") else x.parent.resolve() / x.name for x in in_natural_order(found)]


def _inside(folder: Path) -> list[Path]:
    """The case that the folder is, or the files and cases in it. A damaged file counts, so that it is reported."""
    if _opens(folder) or not os.access(folder, os.R_OK):
        return [folder]
    suffixes = tuple(suffix for reader in host().records(Reader).values() for suffix in reader.suffixes)
    tables = set(folder.glob(f"{SUMMARY}*.csv")) if (folder / OWN_FOLDER).is_dir() else set()  # of an earlier batch
    visible = (path for path in folder.iterdir() if not path.name.startswith(".") and path not in tables)
    return [path for path in visible if (path.name.lower().endswith(suffixes) and not path.is_dir()) or _opens(path)]


def _opens(path: Path) -> bool:
    try:
        return reader_or_none(path) is not None
    except OSError:  # such as lost+found
        return False
