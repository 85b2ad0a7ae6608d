"""How a field's values are spread, for the threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hpst_desktop.data.arrays import Array

_BINS = 64


@dataclass(frozen=True, eq=False)
class Threshold:
    level: float
    share: float  # of the valid samples, that lie above it
    limits: tuple[float, float]
    counts: Array

    @property
    def position(self) -> float:
        """Of the level, from 0 at the lower limit to 1 at the upper."""
        return float(np.interp(self.level, self.limits, [0, 1]))


class Spread:
    def __init__(self, values: Array, valid: Array) -> None:
        self._values, self.extremes = values, _extremes(values)
        if not (np.isfinite(self.extremes).all() and valid.all()):
            self._values = values[valid & np.isfinite(values)]
            self.extremes = _extremes(self._values)

    @cached_property
    def adaptive(self) -> float:
        """The HPST paper's threshold: the mean plus one standard deviation."""
        if (count := len(self._values)) < 2:
            return 0.0
        mean = self._values.mean(dtype=float)
        # In pieces, since a whole array of deviations costs more to allocate than to sum.
        deviations = (part - mean for part in np.array_split(self._values, 1 + count // 32_768))
        return float(mean + np.sqrt(sum(np.einsum("n,n", x, x) for x in deviations) / (count - 1)))

    def threshold(self, level: float, limits: tuple[float, float]) -> Threshold:
        """Its histogram spans the limits and the adaptive level, and its outer bins take all that lies beyond."""
        low, high = min(limits[0], self.adaptive), max(limits[1], self.adaptive)
        some = self._values[:: 1 + 2 * (len(self._values) // 200_000)]
        bins = np.clip((some - low) / (high - low) * _BINS, 0, _BINS - 1).astype(int)
        share = np.count_nonzero(self._values > level) / max(len(self._values), 1)
        return Threshold(level, share, (low, high), np.bincount(bins, minlength=_BINS))


def _extremes(values: Array) -> tuple[float, float]:
    return values.min(initial=np.inf), values.max(initial=-np.inf)
