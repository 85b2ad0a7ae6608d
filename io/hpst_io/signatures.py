"""Tell apart the formats that share a suffix, from a file's first bytes."""

import re
from pathlib import Path

SU2_MAGIC = (535532).to_bytes(4, "little")


def openfoam(path: Path, _: bytes) -> bool:
    case = path if path.is_dir() else path.parent
    return not path.is_dir() or any((case / part).exists() for part in ("constant/polyMesh", "system/controlDict"))


def fluent(path: Path, start: bytes) -> bool:
    return path.suffix.lower() in (".cas", ".gz") or bool(re.match(rb"\s*\(\d+\s", start))


def su2_restart(_: Path, start: bytes) -> bool:
    return start.startswith(SU2_MAGIC)


def tecplot(_: Path, start: bytes) -> bool:
    # Zero bytes are dropped so that UTF-16 text shows its keywords too.
    return start.startswith(b"#!TDV") or bool(re.search(rb"(?i)\bvariables\s*=", start.replace(b"\0", b"")))
