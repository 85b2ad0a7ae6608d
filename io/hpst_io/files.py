"""Checks and bookkeeping that readers share."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hpst_desktop.plugin import Flow, InputError


def check_claim(count: int, what: str, size: int, bytes_each: float) -> None:
    """Refuse, before anything is allocated, a header that promises more than `size` bytes can hold."""
    if count < 0 or count * bytes_each > size:
        raise InputError(f"the file is truncated or damaged: it declares {count:,} {what} but has {size:,} bytes")


def existing(path: Path) -> Path:
    """A file that another one refers to."""
    if not path.is_file():
        raise InputError(f"it refers to {path.name}, which is missing")
    if not path.stat().st_size:
        raise InputError(f"it refers to {path.name}, which is empty")
    return path


def with_files(flow: Flow, files: Iterable[Path]) -> Flow:
    """Record further files that the flow was read from, so that no output replaces them."""
    return replace(flow, origin=replace(flow.origin, files=(*flow.origin.files, *files)))
