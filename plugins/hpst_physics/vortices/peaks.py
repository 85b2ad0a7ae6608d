"""Divide the positive part of a field among its distinct peaks."""

import numpy as np

from hpst_desktop.plugin import Array

_SADDLE = 0.7  # a peak is part of a higher one if the way there never drops below this share of its height


def basins(heights: Array, links: Array) -> Array:
    """For each sample, the number from 0 of the peak that it climbs to along the links; -1 where the height is 0.

    The links join only samples that have a height.
    """
    by_height = np.argsort(heights, kind="stable")
    ranks = np.argsort(by_height)
    highest = ranks.copy()
    for here, there in (links.T, links.T[::-1]):
        np.maximum.at(highest, here, ranks[there])
    peaks = _roots(by_height[highest])

    passes = links[peaks[links[:, 0]] != peaks[links[:, 1]]]
    passes = passes[np.argsort(-heights[passes].min(axis=1), kind="stable")]
    passes = passes[np.sort(np.unique(np.sort(peaks[passes], axis=1), axis=0, return_index=True)[1])]
    joined = np.arange(len(heights))
    for (a, b), saddle in zip(peaks[passes].tolist(), heights[passes].min(axis=1), strict=True):
        while joined[a] != a or joined[b] != b:
            joined[a], joined[b] = joined[joined[a]], joined[joined[b]]  # halving the paths keeps them short
            a, b = joined[a], joined[b]
        lower, higher = (a, b) if ranks[a] < ranks[b] else (b, a)
        if saddle > _SADDLE * heights[lower]:
            joined[lower] = higher
    labels = np.full(len(heights), -1)
    labels[heights > 0] = np.unique(_roots(joined)[peaks[heights > 0]], return_inverse=True)[1]
    return labels


def _roots(parents: Array) -> Array:
    while not np.array_equal(parents, higher := parents[parents]):
        parents = higher
    return parents
