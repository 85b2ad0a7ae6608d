"""Choose a colour map and a range that suit a field."""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array

TWO_TONES = ("#dfe4ea", "#e8590c")
_FLAGS = ("above_threshold", "held_out", "outside", "spurious", "solid")  # files store them as numbers


@dataclass(frozen=True, eq=False)
class Colouring:
    values: Array  # one number for each sample
    title: str
    colours: str | tuple[str, str]
    limits: tuple[float, float]


def colouring(name: str, values: Array, valid: Array, unit: str | None) -> Colouring:
    """Vectors show their size. Signed fields are centred on zero. The range ignores the outer 1% at each end."""
    title = f"{name} [{unit}]" if unit else name
    if values.dtype == bool or name in _FLAGS:
        return Colouring(values.astype(np.float32), title, TWO_TONES, (0, 1))
    if values.ndim == 2:
        values, title = np.linalg.norm(values, axis=1), title.replace(name, f"|{name}|", 1)
    known = values[valid & np.isfinite(values)]
    if not len(known):
        return Colouring(values, title, "viridis", (0, 1))
    low, high = map(float, np.percentile(known[:: 1 + len(known) // 200_000], [1, 99]))
    if low == high:
        low, high = float(known.min()), float(known.max())
    if low < 0 < high and min(-low, high) > 0.05 * max(-low, high):
        return Colouring(values, title, "coolwarm", (-max(-low, high), max(-low, high)))
    return Colouring(
        values,
        title,
        "magma" if name in ("error", "uncertainty") else "viridis",
        (low, high if high > low else low + 1),
    )
