"""Tell a table of cases from a table of samples, and go through its cases as through the steps of a series."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.data.series import Series
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable, read_cases
from hpst_desktop.errors import InputError
from hpst_desktop.reading import read

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
_SNIFFED_BYTES, _SMALL_BYTES = 4096, 1 << 20


def table_at(source: str) -> CaseTable | None:
    """A first line with a `file` column settles it. Further down, the word may be a comment in a table of samples."""
    path = Path(source)
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(_SNIFFED_BYTES).replace(b"\0", b"").decode("ascii", "ignore").lower().strip()
    header = {cell.strip(' "#%\r') for cell in re.split(r"[,;\t|]", start.partition("\n")[0])}
    if header >= {"x", "y", "u", "v"}:
        return None
    if "file" in header:
        return read_cases(path)
    with suppress(InputError):
        return read_cases(path) if "file" in start and path.stat().st_size < _SMALL_BYTES else None
    return None


def series_of(table: CaseTable, reading: Mapping[str, Any]) -> Series:
    return Series.numbered(len(table), lambda case: read(table.files[case], **reading)).sharing_meshes()


def parameters_of(table: CaseTable, case: int) -> dict[str, float]:
    return dict(zip(table.names, table.values[case].tolist(), strict=True))


def nearest_case(table: CaseTable, model: DesignSurrogate, parameters: Mapping[str, float], current: int) -> int:
    """As the model scales the parameters. Of cases that are equally near, the current one stays."""
    scaled = model.space.scaled_parameters
    wanted = scaled(np.array([parameters[name] for name in model.ranges]))
    values = table.values[:, [table.names.index(name) for name in model.ranges]]
    distances = np.array([np.linalg.norm(scaled(row) - wanted) for row in values])
    return current if distances[current] == distances.min() else int(distances.argmin())


def value_at(share: float, low: float, high: float) -> float:
    """A round value that far along a slider. One that spans two decades is logarithmic."""
    if share in (0, 1):
        return high if share else low
    value = low * (high / low) ** share if _spans_decades(low, high) else low + (high - low) * share
    digits = 3 + len(str(int(max(-low, high) / (high - low))))  # more where the range is narrow for its size
    return min(max(float(f"{value:.{digits}g}"), low), high)


def share_of(value: float, low: float, high: float) -> float:
    """How far along its slider a value lies."""
    ends = np.array([low, np.clip(value, low, high), high])
    first, middle, last = np.log(ends) if _spans_decades(low, high) else ends
    return float((middle - first) / (last - first)) if low < high else 0.0


def spelled(parameters: Mapping[str, float]) -> list[str]:
    return [f"{name} = {value:.6g}" for name, value in parameters.items()]


def _spans_decades(low: float, high: float) -> bool:
    return 0 < 100 * low <= high
