"""CSV: one header line, then one row for each sample, in order and at full precision."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from hpst_desktop.plugin import LENGTH_SCALE, Array, Flow, three_wide


def write(flow: Flow, path: Path) -> None:
    # Single precision is widened, so that the text reads back as the very same number.
    columns = {
        name: values.astype(np.uint8 if values.dtype == bool else float if values.dtype.kind == "f" else values.dtype)
        for name, values in _columns(flow).items()
    }
    with path.open("wb") as file:
        pl.DataFrame(columns).write_csv(file)


def _columns(flow: Flow) -> dict[str, Array]:
    planar = flow.frame.axis_names == "xy"
    columns = dict(zip("xy" if planar and not flow.positions[:, 2].any() else "xyz", flow.positions.T, strict=False))
    if flow.sample_times is not None:
        columns["t"] = flow.sample_times
    named = flow.stored_fields
    if flow.velocity is not None:
        velocity = three_wide(named.pop("velocity"))
        in_plane = planar and not np.nan_to_num(velocity[:, 2]).any()
        columns |= zip("uv" if in_plane else "uvw", velocity.T, strict=False)
    for name, values in named.items():
        parts = "xyz" if values.shape[1:] in ((2,), (3,)) else range(values.size // len(values))
        split = (
            {name: values} if values.ndim == 1 else {f"{name}_{p}": x for p, x in zip(parts, values.T, strict=False)}
        )
        for heading, column in split.items():
            columns[_heading(heading, columns)] = column
    if flow.units.length_scale != 1:
        columns[LENGTH_SCALE] = np.full(len(flow), flow.units.length_scale)
    return columns


def _heading(name: str, taken: dict[str, Array]) -> str:
    """A heading on one line, that a spreadsheet takes for text, and that no reader takes for a position or velocity."""
    heading = re.sub(r"^(?=[-=+@])", "'", " ".join(name.replace(",", " ").split()))
    while heading in taken or re.fullmatch(r"[xyzuvwXYZUVWt]", heading):
        heading = f"field_{heading}"
    return heading
