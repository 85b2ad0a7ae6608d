"""Fit what the broad kernels missed with compact ones of every size, all in one sparse solve."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.centres import evening
from hpst_surrogate.stream.conjugate import conjugate_gradients
from hpst_surrogate.stream.kernels import COMPACT, COMPACT_REACH, Basis, Expansion, Kind, make_basis
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.patches import Patch, SparseDesign, leaves
from hpst_surrogate.stream.posterior import Observations
from hpst_surrogate.stream.pyramid import noise_variance, pyramid

_CLOSE_ENOUGH = 1e-3  # of the field's spread
_TOLERANCE = 0.05  # the share of the residual that the kernels are not expected to hold
_SMALLEST_COMPONENT = 0.05  # a component is fitted more closely the smaller it is, down to this share of the largest
_MOST_SAMPLES = {2: 1_000_000, 3: 400_000}  # by dimension; they keep the sparse matrices within a few GB
_KERNELS_IN_A_BOX = 128
_HELD_OUT = 0.1
_MOST_STEPS, _PATIENCE = 200, 15
_REAL_GAIN = 0.02


@dataclass(frozen=True, eq=False)
class Detail:
    """`missed` has the squared misses at the places `x`, which had no say in the patches that were tried there."""

    patches: list[Patch]
    x: Tensor
    missed: Tensor


@dataclass(frozen=True, eq=False)
class _Kernels:
    """In stretched coordinates, in groups of the given sizes. `signal` is each component's prior variance."""

    points: Array
    metric: Array
    signal: Array
    sizes: list[int]


class Refiner:
    """Holds the kernels that a residual calls for. `flow` is the velocity itself, of shape (N, c)."""

    def __init__(self, residual: Observations, flow: Tensor, context: Context) -> None:
        sound = (residual.trust > 0.5).nonzero()[:, 0]
        rows = sound[context.some(len(sound), _MOST_SAMPLES[residual.x.shape[1]])]
        self._residual, self._flow, self._context = residual.rows(rows), flow[rows], context
        # Only a thin domain is stretched, since that turns mesh lines away from the normals of a curved wall.
        x = self._residual.x.cpu().numpy()
        stretch = evening(np.ptp(x, axis=0))
        self._x, self._stretch = x / stretch, context.tensor(stretch)
        self._held = context.some(len(rows), int(_HELD_OUT * len(rows)))
        self._kernels = self._find_kernels() if len(self._held) >= 20 and not context.progress.cancelled else None

    def _find_kernels(self) -> _Kernels | None:
        context, values, spread = self._context, self._residual.values.cpu().numpy(), self._flow.std(0).cpu().numpy()
        size = (spread / spread.max()).clip(min=_SMALLEST_COMPONENT) ** 2 if spread.any() else np.ones_like(spread)
        close = _CLOSE_ENOUGH**2 * size
        if (np.mean(values**2, axis=(0, 2)) < close).all():
            return None
        context.progress.report("Looking for detail")
        levels = list(pyramid(self._x, values, context.centres, context.random))
        noise = noise_variance(levels)
        self._precision = context.tensor(1 / (noise + _TOLERANCE**2 * np.mean(values**2) * size))
        groups = []
        for level in levels + [level.lengthened() for level in levels]:
            signal = level.signal(noise)
            for leaf in leaves(level.points, np.flatnonzero((signal > close).any(axis=1)), _KERNELS_IN_A_BOX):
                groups += [(level.points[leaf], level.metric[leaf], signal[leaf])] if len(leaf) else []
        if not groups:
            return None
        points, metric, signal = map(np.concatenate, zip(*groups, strict=True))
        return _Kernels(points, metric, signal, [len(group[0]) for group in groups])

    def fit(self, kind: Kind) -> Detail:
        """A trial without some samples finds how many steps to take, or that no patch is better than none."""
        residual, held, kernels = self._residual, self._held, self._kernels
        nothing = Detail([], residual.x, residual.values.square().mean((1, 2)))
        if kernels is None:
            return nothing
        basis, boxes = self._basis(kernels, kind)
        design = SparseDesign(basis, kernels.sizes, boxes, residual.x)
        # A kernel that sits on a held-out sample would not be there without it.
        on_held = KDTree(self._x[held.cpu().numpy()]).query(kernels.points, distance_upper_bound=1e-12)[0] < 1
        free = self._context.tensor(~on_held).repeat(basis.coefficients.shape[1])[:, None]
        steps, missed = self._best_step(design, self._solutions(design, residual.trust.index_fill(0, held, 0), free))
        if not steps:
            return nothing
        *_, weights = islice(self._solutions(design, residual.trust, torch.ones_like(free)), steps + 1)
        field = basis.weighted(weights)
        parts = zip(field.quadrics.split(kernels.sizes), field.coefficients.split(kernels.sizes), boxes, strict=True)
        patches = [Patch(Expansion(quadrics, coefficients, COMPACT), box) for quadrics, coefficients, box in parts]
        return Detail(patches, residual.x[held], missed)

    def _best_step(self, design: SparseDesign, solutions: Iterator[Tensor]) -> tuple[int, Tensor]:
        """By the mean size of the held-out misses: not squared, so that a few violent samples do not decide."""
        scores, misses = [], []
        for step, weights in enumerate(islice(solutions, _MOST_STEPS)):
            squares = (self._residual.values - design(weights))[self._held].square().mean(2)
            scores.append(float((squares @ self._precision).sqrt().mean()))
            misses.append(squares.mean(1))
            self._context.progress.report("Adding detail", step + 1, _MOST_STEPS, float(squares.mean().sqrt()))
            stalled = step >= _PATIENCE and min(scores) > (1 - _REAL_GAIN / 2) * min(scores[: 1 - _PATIENCE])
            if stalled or self._context.progress.cancelled:
                break
        best = int(np.argmin(scores))
        return best if scores[best] < (1 - _REAL_GAIN) * scores[0] else 0, misses[best]

    def _solutions(self, design: SparseDesign, trust: Tensor, free: Tensor) -> Iterator[Tensor]:
        precision = (trust[:, None] * self._precision)[:, :, None]
        inverse_diagonal = free / (1 + design.column_squares(self._precision))
        target = design.transposed(precision * self._residual.values)
        steps = conjugate_gradients(
            lambda weights: weights + design.transposed(precision * design(weights)),
            inverse_diagonal.mul,
            target,
            torch.zeros_like(target),
        )
        return (weights for weights, _ in steps)

    def _basis(self, kernels: _Kernels, kind: Kind) -> tuple[Basis, Tensor]:
        metric, tensor = kernels.metric, self._context.tensor
        if kind == "solenoidal":
            nearest = KDTree(self._x).query(kernels.points, 4, workers=-1)[1]
            metric = _along_flow(metric, (self._flow / self._stretch).cpu().numpy()[nearest].mean(axis=1))
        stiffness, axes = np.linalg.eigh(metric)
        root = np.sqrt(np.maximum(stiffness, 1e-14 * stiffness[:, -1:]))[:, :, None]
        points, signal = tensor(kernels.points) * self._stretch, tensor(kernels.signal)
        reach = COMPACT_REACH * tensor(np.linalg.norm(axes.mT / root, axis=1)) * self._stretch
        shapes = tensor(root * axes.mT)
        if kind == "solenoidal":
            amplitudes = (signal / self._stretch**2).sum(1, keepdim=True).sqrt()
            basis = make_basis(kind, points, shapes, amplitudes, self._stretch, COMPACT)
        else:  # a plain bump for each component, since the curl and gradient of a thin kernel have a preferred way
            basis = make_basis("scalar", points, shapes, signal.sqrt(), self._stretch, COMPACT)
            basis = replace(basis, coefficients=basis.coefficients * torch.eye(signal.shape[1]).to(signal)[..., None])
        return basis, _boxes(points - reach, points + reach, kernels.sizes)


def _along_flow(metric: Array, flow: Array) -> Array:
    """Turn thin kernels into the flow, because the curl of a thin kernel can only point along it."""
    way = flow / np.linalg.norm(flow, axis=1, keepdims=True).clip(min=1e-300)
    along, stiffness = way[:, :, None] * way[:, None], np.linalg.eigvalsh(metric)
    present, across = np.sum(metric * along, axis=(1, 2)), np.eye(way.shape[1]) - along
    turned = across @ metric @ across + np.minimum(present, stiffness[:, -2])[:, None, None] * along
    return np.where((present < stiffness[:, -1] / 4)[:, None, None], turned, metric)


def _boxes(low: Tensor, high: Tensor, sizes: Sequence[int]) -> Tensor:
    corners = zip(low.split(list(sizes)), high.split(list(sizes)), strict=True)
    return torch.stack([torch.stack([lows.amin(0), highs.amax(0)]) for lows, highs in corners])
