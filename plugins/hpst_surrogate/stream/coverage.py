"""Where the data lies, and where the fit missed it by more than the noise."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.centres import axis_stretch

_MOST_MARKERS = 50_000
_AROUND = 16
_LEAST_EXCESS = 0.15  # of a held-out miss, which is never all noise


def survey(
    x: Array, checked: Array, squares: Array, noise: float | None, random: np.random.Generator
) -> dict[str, Array]:
    """Markers at some of the samples, each with its reach and its excess variance; and the noise level.

    `squares` are the squared misses at the places `checked`. Unless its variance is given, they are mostly noise.
    """
    stretch = axis_stretch(x)
    samples = np.unique(x, axis=0) / stretch
    markers = samples[random.choice(len(samples), min(len(samples), _MOST_MARKERS), replace=False)]
    places, place = np.unique(checked / stretch, axis=0, return_inverse=True)
    squares = np.bincount(place, squares) / np.bincount(place)
    local = squares[KDTree(places).query(markers, range(1, min(_AROUND, len(places)) + 1), workers=-1)[1]].mean(axis=1)
    reach = KDTree(markers).query(markers, [min(4 * x.shape[1], len(markers))], workers=-1)[0][:, 0]
    if noise is None:
        noise = float(np.median(local))
        excess = np.maximum(local - 1.5 * noise, 0)
    else:
        excess = np.maximum(local - noise, _LEAST_EXCESS * local)
    return {"markers": markers, "stretch": stretch, "reach": reach, "excess": excess, "noise": np.sqrt(noise)}


class Coverage:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays, self._tree = arrays, KDTree(arrays["markers"])

    def __call__(self, x: Array) -> tuple[Array, Array]:
        """How far each point is from the data, 1 being its edge, and the variance that the posterior misses."""
        distance, nearest = self._tree.query(x / self._arrays["stretch"], workers=-1)
        return distance / self._arrays["reach"][nearest].clip(min=1e-300), self._arrays["excess"][nearest]
