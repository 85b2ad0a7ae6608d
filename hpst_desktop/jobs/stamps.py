"""Tell whether the files, options or code behind a finished task have changed."""

import hashlib
import json
import os
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any

from hpst_desktop.errors import InputError
from hpst_desktop.formatting import plain
from hpst_desktop.host import host
from hpst_desktop.plugin.records import Record

_MARKERS = (".foam", ".openfoam")  # empty files that stand for their folder


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(plain(parts), sort_keys=True).encode()).hexdigest()[:32]


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path, ignored: Path | None = None) -> str:
    """A file's size and time, or those of all in a case folder but the `ignored` one. Empty if it is missing."""
    try:
        if path.suffix.lower() in _MARKERS and path.is_file():
            path = path.parent
        if not path.is_dir():
            status = path.stat()
            return f"{status.st_size}:{status.st_mtime_ns}"
    except OSError:
        return ""
    stamps, seen = dict[str, str](), {ignored}
    for parent, folders, files in os.walk(path, followlinks=True):  # cases often link to a shared mesh
        seen.add(Path(parent).resolve())
        folders[:] = sorted(x for x in folders if not x.startswith(".") and Path(parent, x).resolve() not in seen)
        inside = (Path(parent, name) for name in files if not name.lower().endswith(_MARKERS))
        stamps |= {str(file): stamp(file) for file in inside}
    return digest(stamps)


def code_stamp(*records: Record) -> str:
    """Of this release, and of the plugins that the records come from."""
    packages = {entry.value: entry.dist.version for entry in entry_points(group="hpst") if entry.dist}
    versions = {}
    for record in records:
        if (plugin := host().provider(type(record), record.name)) is None:
            raise InputError(
                f"workers cannot load '{record.name}', which was registered in this process only; "
                "put its plugin in a file, and load that"
            )
        versions[plugin.name] = (
            hashlib.sha256(plugin.source).hexdigest() if plugin.source else packages.get(plugin.place)
        )
    return digest(version("hpst-desktop"), versions)
