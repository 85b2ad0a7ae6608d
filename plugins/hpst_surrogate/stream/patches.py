"""Fit what the broad kernels missed with compact ones, a box at a time, so that cost grows linearly."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hpst_surrogate.stream.centres import place_centres
from hpst_surrogate.stream.kernels import COMPACT, COMPACT_REACH, Expansion, Kind, channel_count, make_basis
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.posterior import Observations, Posterior, diagnose
from hpst_surrogate.stream.weighing import evened, neighbours_of

_FUNCTIONS = 320  # in a patch
_MOST_SAMPLES = 2500  # that a patch is fitted to
_UNEVEN = 5.0  # mean over median of the squared misses; white noise gives 1.4
_CLOSE_ENOUGH = 1e-3  # of the field's spread


@dataclass(frozen=True, eq=False)
class Patch:
    """A field that is zero outside its box, of shape (2, d)."""

    field: Expansion
    box: Tensor


class BoxIndex:
    """Finds the points in a box, by bisecting along x and testing only that slab."""

    def __init__(self, x: Tensor) -> None:
        self._order = x[:, 0].argsort()
        self._sorted = x[self._order]
        self._first = self._sorted[:, 0].contiguous()

    def within(self, box: Tensor) -> Tensor:
        start, end = torch.searchsorted(self._first, box[:, 0].contiguous()).tolist()
        slab = self._sorted[start:end, 1:]
        return self._order[start:end][((slab >= box[0, 1:]) & (slab <= box[1, 1:])).all(1)]


def fit_patches(
    residual: Observations, kind: Kind, stretch: Tensor, resolved: int, context: Context
) -> tuple[list[Patch], Observations]:
    """Levels from coarse to fine, from `resolved` centres to one for every other sample. Also what is left."""
    count = _FUNCTIONS // channel_count(kind, residual.x.shape[1])
    residual, index, patches = (
        replace(residual, values=residual.values.clone(), weight=residual.trust),
        BoxIndex(residual.x),
        list[Patch](),
    )
    places = (residual.x / stretch).cpu().numpy()
    finest = len(residual) // 2
    totals = [finest // 4**level for level in range(12) if finest // 4**level > resolved][::-1]
    for level, total in enumerate(totals):
        leaves = list(_leaves(places, np.arange(len(places)), len(places) * count // total))
        for done, leaf in enumerate(leaves):
            if context.progress.cancelled:
                return patches, residual
            context.progress.report(f"Refining, level {level + 1} of {len(totals)}", done + 1, len(leaves))
            own = residual.rows(context.tensor(leaf))
            if _mean_square(own) > _CLOSE_ENOUGH**2:
                centres = len(leaf) * total // len(places)
                if found := _fit_patch(own, centres, residual, index, kind, stretch, context):
                    patch, rows = found
                    residual.values[rows] -= patch.field(residual.x[rows]).view(len(rows), *own.values.shape[1:])
                    patches.append(patch)
    return patches, residual


def _fit_patch(
    own: Observations,
    count: int,
    residual: Observations,
    index: BoxIndex,
    kind: Kind,
    stretch: Tensor,
    context: Context,
) -> tuple[Patch, Tensor] | None:
    """None unless the patch predicts left-out samples better than zero does."""
    x = (own.x[context.some(len(own), 8 * count)] / stretch).cpu().numpy()
    if len(np.unique(x, axis=0)) < 8:
        return None
    centres = place_centres(x, x[:, :0], count, context.random, levels=1)
    logs = context.tensor(centres.log_aspect + (centres.log_size + 0.3)[:, None, None] * np.eye(x.shape[1]))
    points = context.tensor(centres.points) * stretch
    reach = COMPACT_REACH * torch.matrix_exp(-logs).norm(dim=2) * stretch
    box = torch.stack([(points - reach).amin(0), (points + reach).amax(0)])
    rows = index.within(box)

    # Amplitudes follow the local miss, so that a patch can be bold at a singularity and quiet around it.
    near = residual.rows(rows[context.some(len(rows), 8 * _MOST_SAMPLES)])
    ones = points.new_ones(len(points), 1)
    cover = make_basis("scalar", points, torch.matrix_exp(logs), ones, stretch, COMPACT).design(near.x)
    energy = (near.weight * near.values.square().mean((1, 2))) @ cover / cover.sum(0).clamp(min=1e-9)
    amplitudes = energy.sqrt()[:, None].expand(-1, channel_count(kind, x.shape[1]))
    basis = make_basis(kind, points, torch.matrix_exp(logs), amplitudes, stretch, COMPACT)

    near = near.rows(cover.amax(1) > 1e-3)
    near = near.rows(context.some(len(near), _MOST_SAMPLES))
    design = basis.design(near.x)
    even = Posterior(near, basis, design)
    found = diagnose(near, design, even)[0]
    trials = [(found, even)]
    if found.missed.mean() > _UNEVEN * found.missed.median():  # a shock or a singularity
        weighed = evened(near, found, neighbours_of(near.x))
        uneven = Posterior(weighed, basis, design)
        trials.append((diagnose(weighed, design, uneven)[0], uneven))
    missed, posterior = min(((_mean_miss(near, x.missed), fit) for x, fit in trials), key=lambda trial: trial[0])
    better = missed < 0.99 * _mean_miss(near, near.values.square().mean((1, 2)))
    return (Patch(basis.weighted(posterior.weights), box), rows) if better else None


def _mean_miss(seen: Observations, squares: Tensor) -> float:
    """Absolute and not squared, so that a few violent samples do not decide for all."""
    return float((seen.weight * squares.sqrt()).mean())


def _mean_square(seen: Observations) -> float:
    return float((seen.weight * seen.values.square().mean((1, 2))).mean())


def _leaves(x: np.ndarray, rows: np.ndarray, most: int) -> Iterator[np.ndarray]:
    if len(rows) <= most:
        yield rows
        return
    along = x[rows, np.ptp(x[rows], axis=0).argmax()]
    for half in np.array_split(rows[along.argpartition(len(rows) // 2)], 2):
        yield from _leaves(x, half, most)
