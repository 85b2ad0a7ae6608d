"""Choose a colour map and a range that suit a field."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array, lengths, some_rows
from hpst_desktop.formatting import title_of

TWO_TONES = ("#dfe4ea", "#e8590c")
PATCH_COLOURS = ("#e03131", "#1c7ed6", "#f08c00", "#ae3ec9", "#0ca678", "#f06595", "#846358", "#15aabf", "#74b816")
_FLAGS = ("above_threshold", "held_out", "outside", "spurious", "solid")  # files store them as numbers
_ENOUGH = 10_000  # values, for percentiles


@dataclass(frozen=True, eq=False)
class Colouring:
    values: Array  # one number for each sample
    title: str
    colours: str | tuple[str, str]
    limits: tuple[float, float]
    varies: bool = True  # false where the field is one value, so that its range says nothing of other steps

    @property
    def is_flag(self) -> bool:
        return not isinstance(self.colours, str)

    def rgb(self, values: Array) -> Array:
        """The colours of some values, from 0 to 1."""
        return _colour_map(self.colours)((values - self.limits[0]) / (self.limits[1] - self.limits[0]))[:, :3]


@cache
def _colour_map(colours: str | tuple[str, str]) -> Any:
    from matplotlib import colormaps, colors

    return colormaps[colours] if isinstance(colours, str) else colors.ListedColormap(colours)


def colouring(name: str, values: Array, valid: Array, unit: str | None, *, raw: bool = False) -> Colouring:
    """Vectors show their size. Signed fields are centred on zero. The range leaves out 1% at each end.

    `raw` data, as from PIV, may have more wild values than that, so those far from the rest are left out too.
    """
    title = title_of(name, unit)
    if values.ndim == 1 and (values.dtype == bool or name in _FLAGS):
        return Colouring(values.astype(np.float32), title, TWO_TONES, (0, 1))
    if values.ndim == 2:
        title = title.replace(name, f"|{name}|", 1)
    labels, values = values.dtype.kind in "iu", magnitude(values)
    known = some_known(values, valid)
    if not len(known):
        return Colouring(values, title, "viridis", (0, 1), varies=False)
    low, inner_low, inner_high, high = map(float, np.percentile(known, [1, 7, 93, 99]))
    if raw and (fence := 1.5 * (inner_high - inner_low)) > 1e-3 * (high - low):
        low, high = max(low, inner_low - fence), min(high, inner_high + fence)
    if low == high or labels:
        low, high = float(known.min()), float(known.max())
    if low < 0 < high and min(-low, high) > 0.05 * max(-low, high):
        return Colouring(values, title, "coolwarm", (-max(-low, high), max(-low, high)))
    colours = "magma" if name in ("error", "uncertainty") else "viridis"
    if high - low <= 1e-7 * abs(high):  # rounding alone would otherwise fill the whole range
        return Colouring(values, title, colours, (low, low + (abs(low) or 1)), varies=False)
    return Colouring(values, title, colours, (low, high))


def magnitude(values: Array) -> Array:
    """One real number for each sample."""
    if values.ndim == 2:
        return lengths(values)
    return values if values.dtype.kind == "f" else values.astype(float)


def some_known(values: Array, valid: Array) -> Array:
    """Enough of the valid, finite values to tell how they are spread."""
    rows = some_rows(len(values))
    some = values[rows]
    some = some[valid[rows] & np.isfinite(some)]
    return some if len(some) > _ENOUGH else values[valid & np.isfinite(values)]
