"""Choose the samples that a comparison holds out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.errors import InputError
from hpst_desktop.options import option

_BLOCKS = 64


@dataclass(frozen=True)
class SplitOptions:
    split: Literal["random", "blocks", "time"] = option(
        "random", "Hold out random samples, whole regions as a test of gap filling, or whole time steps."
    )
    test_share: float = option(0.2, "The share that is held out.", above=0, maximum=0.9)
    seeds: int = option(1, "Splits to average over.", minimum=1, maximum=1000)
    split_seed: int = option(0, "The seed of the first split.", minimum=0)


def held_out_rows(places: Array, options: SplitOptions, seed: int) -> Array:
    """For rows of x, y, z and time. Copies of a sample stay together, so that no test sample is trained on."""
    if options.split == "time":
        times, group = np.unique(places[:, 3], return_inverse=True)
        if len(times) < 3:
            raise InputError(f"--split time needs at least 3 time steps, not {len(times)}")
        groups = np.arange(1, len(times) - 1)  # the ends stay, since no model extrapolates in time
    else:
        distinct, group = np.unique(places[:, : 3 if options.split == "blocks" else 4], axis=0, return_inverse=True)
        group = _block_of(distinct)[group] if options.split == "blocks" else group
        groups = np.unique(group)
    count = max(1, round(options.test_share * len(groups)))
    return np.isin(group, groups[np.random.default_rng(seed).permutation(len(groups)) < count])


def _block_of(points: Array) -> Array:
    """Boxes with equal numbers of points, by halving each along its longest side."""
    blocks = [np.arange(len(points))]
    while len(blocks) < min(_BLOCKS, len(points) // 2):
        ordered = (rows[points[rows, np.ptp(points[rows], axis=0).argmax()].argsort()] for rows in blocks)
        blocks = [half for rows in ordered for half in np.array_split(rows, 2)]
    block = np.empty(len(points), int)
    for index, rows in enumerate(blocks):
        block[rows] = index
    return block
