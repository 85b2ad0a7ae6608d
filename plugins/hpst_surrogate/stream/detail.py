"""Fit what the broad kernels missed with compact ones of every size, all in one sparse solve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.centres import evening
from hpst_surrogate.stream.compact import Compact
from hpst_surrogate.stream.conjugate import conjugate_gradients
from hpst_surrogate.stream.kernels import Kind
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.patches import Patch, SparseDesign
from hpst_surrogate.stream.posterior import Observations
from hpst_surrogate.stream.pyramid import Level, noise_variance, pyramid

_CLOSE_ENOUGH = 1e-3  # of the field's spread
_TOLERANCE = 0.05  # the share of the residual that the kernels are not expected to hold
_SMALLEST_COMPONENT = 0.05  # a component is fitted more closely the smaller it is, down to this share of the largest
_MOST_SAMPLES = {2: 600_000, 3: 400_000}  # by dimension; they keep the sparse matrices within a few GB
_MOST_FOR_TWO_TRIALS = 150_000
_HELD_OUT, _FEWEST_HELD_OUT = 0.1, 20
_MOST_STEPS, _PATIENCE = 200, 15
_REAL_GAIN = 0.02


@dataclass(frozen=True, eq=False)
class Detail:
    """`missed` has the squared misses at the places `x`, which had no say in the patches that were tried there."""

    patches: list[Patch]
    x: Tensor
    missed: Tensor
    noise: float | None = None  # its variance, where there are patches
    narrowing: float = 1.0  # the typical miss, over that without the patches


@dataclass(frozen=True, eq=False)
class _Trial:
    """`left` is the share of the held-out miss that remains, and `finish` solves on all samples."""

    left: float
    missed: Tensor
    noise: float
    finish: Callable[[], list[Patch]]


class Refiner:
    """`flow` is the velocity itself, of shape (N, c)."""

    def __init__(self, residual: Observations, flow: Tensor, context: Context) -> None:
        sound = (residual.trust > 0.5).nonzero()[:, 0]
        rows = sound[context.some(len(sound), _MOST_SAMPLES[residual.x.shape[1]])]
        self._residual, self._context = residual.rows(rows), context
        self._held = context.some(len(rows), int(_HELD_OUT * len(rows)))
        # Only a thin domain is stretched, since that turns mesh lines away from the normals of a curved wall.
        x, velocity = self._residual.x.cpu().numpy(), flow[rows].cpu().numpy()
        stretch, spread = evening(np.ptp(x, axis=0)), velocity.std(axis=0)
        self._x, self._flow, self._stretch = x / stretch, velocity, stretch
        self._sizes = (spread / (spread.max() or 1)).clip(min=_SMALLEST_COMPONENT) ** 2
        self._energy = self._residual.values.square().mean((0, 2)).cpu().numpy()

    def fit(self, kind: Kind) -> Detail:
        """Trials without some samples find how many steps to take, or that no patch is better than none."""
        residual = self._residual
        nothing = Detail([], residual.x, residual.values.square().mean((1, 2)))
        close = (self._energy < _CLOSE_ENOUGH**2 * self._sizes).all()
        if close or len(self._held) < _FEWEST_HELD_OUT or self._context.progress.cancelled:
            return nothing
        noise = noise_variance(self._levels)
        if not (best := self._trial(kind, noise, width=1.0)):
            return nothing
        # What looked like noise may be a smooth flow with fine scales, which wider kernels follow better.
        if len(residual) <= _MOST_FOR_TWO_TRIALS and not self._context.progress.cancelled:
            smooth = self._trial(kind, noise / 16, width=1.3)
            best = smooth if smooth and smooth.left < best.left else best
        narrowing = (best.missed.median() / nothing.missed.median().clamp(min=1e-300)).sqrt().clamp(max=1)
        variance = min(best.noise, 0.85 * float(best.missed.mean()))
        return Detail(best.finish(), residual.x[self._held], best.missed, variance, float(narrowing))

    @cached_property
    def _levels(self) -> list[Level]:
        self._context.progress.report("Looking for detail")
        values = self._residual.values.cpu().numpy()
        return list(pyramid(self._x, values, self._context.centres, self._context.random))

    def _trial(self, kind: Kind, noise: Array, width: float) -> _Trial | None:
        residual, tensor = self._residual, self._context.tensor
        if not (kernels := Compact.where_needed(self._levels, noise, _CLOSE_ENOUGH**2 * self._sizes, width)):
            return None
        distances, nearest = KDTree(self._x).query(kernels.points, 4, workers=-1)
        kernels = kernels.along(self._flow[nearest].mean(axis=1) / self._stretch) if kind == "solenoidal" else kernels
        basis, boxes = kernels.basis(kind, tensor(self._stretch))
        design = SparseDesign(basis, kernels.sizes, boxes, residual.x)
        precision = tensor(1 / (noise + _TOLERANCE**2 * self._energy.mean() * self._sizes))

        # A kernel that sits on a held-out sample would not be there without it.
        on_held = (distances[:, 0] < 1e-12) & np.isin(nearest[:, 0], self._held.cpu().numpy())
        free = tensor(~on_held).repeat(basis.coefficients.shape[1])[:, None]
        trust = residual.trust.index_fill(0, self._held, 0)
        steps, left, missed = self._best_step(design, self._solutions(design, precision, trust, free))

        def finish() -> list[Patch]:
            solutions = self._solutions(design, precision, residual.trust, torch.ones_like(free))
            return kernels.patches(basis.weighted(next(islice(solutions, steps, None))), boxes)

        return _Trial(left, missed, float(noise.mean()), finish) if left < 1 - _REAL_GAIN else None

    def _best_step(self, design: SparseDesign, solutions: Iterator[Tensor]) -> tuple[int, float, Tensor]:
        """By the mean size of the held-out misses: not squared, so that a few violent samples do not decide."""
        scores, misses, weights_of_components = [], [], self._context.tensor(1 / self._sizes)
        for step, weights in enumerate(islice(solutions, _MOST_STEPS)):
            squares = (self._residual.values - design(weights))[self._held].square().mean(2)
            scores.append(float((squares @ weights_of_components).sqrt().mean()))
            misses.append(squares.mean(1))
            self._context.progress.report("Adding detail", step + 1, _MOST_STEPS, float(squares.mean().sqrt()))
            stalled = step >= _PATIENCE and min(scores) > (1 - _REAL_GAIN / 2) * min(scores[: 1 - _PATIENCE])
            if stalled or self._context.progress.cancelled:
                break
        best = int(np.argmin(scores))
        return best, scores[best] / scores[0] if best else 1, misses[best]

    def _solutions(self, design: SparseDesign, precision: Tensor, trust: Tensor, free: Tensor) -> Iterator[Tensor]:
        by_value = (trust[:, None] * precision)[:, :, None]
        target = design.transposed(by_value * self._residual.values)
        steps = conjugate_gradients(
            lambda weights: weights + design.transposed(by_value * design(weights)),
            (free / (1 + design.column_squares(precision))).mul,
            target,
            torch.zeros_like(target),
        )
        return (weights for weights, _ in steps)
