"""SU2's binary restart: five integers, 33-byte names, then rows of doubles."""

from pathlib import Path

import numpy as np

from hpst_desktop.plugin import Flow, InputError, ReadOptions, Series
from hpst_io.files import check_claim
from hpst_io.tables.columns import flow_from_columns

_HEADER_BYTES, _NAME_BYTES = 20, 33


def read(path: Path, options: ReadOptions) -> Flow | Series:
    size = path.stat().st_size - _HEADER_BYTES
    if size < 0:
        raise InputError("the file is truncated within its header")
    with path.open("rb") as file:
        _, width, count, *_ = np.fromfile(file, "<i4", 5).tolist()
        check_claim(width, "variables", size, _NAME_BYTES)
        check_claim(count, "points", size - width * _NAME_BYTES, 8 * width)
        names = [file.read(_NAME_BYTES).partition(b"\0")[0].decode(errors="replace").strip('"') for _ in range(width)]
        values = np.fromfile(file, "<f8", count * width).reshape(count, width)
    return flow_from_columns(dict(zip(names, values.T, strict=True)), options)
