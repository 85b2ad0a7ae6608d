"""Choose among fits by their leave-one-out misses, as a guard against noise that is not white and even."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hpst_surrogate.stream.centres import place_centres
from hpst_surrogate.stream.kernels import BROAD, Basis, Expansion, make_basis
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.posterior import Observations, Posterior, diagnose
from hpst_surrogate.stream.weighing import evened, weighed

_FLATTERY = 1.05  # learned shapes and weights have seen the left-out samples, so they miss them by too little
_LEARNED_BY_HEART = 150  # samples
_UNEVEN = 3.0  # mean over median of the squared misses; white noise gives 1.4


@dataclass(frozen=True, eq=False)
class Broad:
    """A fit by broad kernels, and random deviations from it whose mean square is its variance."""

    field: Expansion
    draws: Expansion

    def blended(self, other: "Broad", share: float) -> "Broad":
        return Broad(_blend(self.field, other.field, share), _blend(self.draws, other.draws, share))


def best_weights(
    seen: Observations, basis: Basis, neighbours: Tensor, *, reject: bool
) -> tuple[Observations, Posterior]:
    """Even noise, or less weight where the fit misses most if that is clearly better."""
    design = basis.design(seen.x)
    even = Posterior(seen, basis, design)
    found = diagnose(seen, design, even)[0]
    seen = weighed(seen, found, neighbours) if reject else seen
    other = evened(seen, found, neighbours)
    uneven = Posterior(other, basis, design)
    better = _FLATTERY**2 * seen.trust @ diagnose(other, design, uneven)[0].missed < seen.trust @ found.missed
    return (other, uneven) if better else (seen, even)


def plain_fit(seen: Observations, stretch: Tensor, context: Context) -> tuple[Broad, Tensor]:
    """Plain bumps for each component, and their leave-one-out misses."""
    basis, components = _bumps(seen.x, stretch, context), seen.values.shape[1]
    by_component, design = replace(seen, values=seen.values.mT, weight=seen.trust), basis.design(seen.x)
    posterior = Posterior(by_component, basis, design)
    misses = posterior.cross_validate(by_component, design)
    draws = basis.weighted(posterior.draws(context.generator(), components) / components**0.5)
    return Broad(basis.weighted(posterior.weights), draws), misses


def plain_share(shaped: Tensor, plain: Tensor, trust: Tensor, *, wary: bool) -> float:
    """The share of the plain fit in the blend that misses least.

    `wary` allows for a few large misses, as measured flows have, which the shapes can have learned by heart.
    """
    root, squares = trust[:, None].sqrt(), plain.square().sum(1)
    wary &= bool(trust @ squares / trust.sum() > _UNEVEN * squares.median())
    first = root * shaped * (_FLATTERY + wary * _LEARNED_BY_HEART / len(trust))
    difference = first - root * plain
    return float(((first * difference).sum() / (difference.square().sum() + 1e-30)).clamp(0, 1))


def _bumps(x: Tensor, stretch: Tensor, context: Context) -> Basis:
    """Round kernels whose variance grows with their width, which is as rough a prior as a thin-plate spline's."""
    points = (x / stretch).cpu().numpy()
    centres = place_centres(points, points[:, :0], 5 * context.centres, context.random, levels=5)
    inverse_width = context.tensor(np.exp(centres.log_size))[:, None]
    shapes = 1.2 * inverse_width[:, :, None] * torch.eye(x.shape[1]).to(x)
    basis = make_basis("scalar", context.tensor(centres.points) * stretch, shapes, inverse_width**-0.75, stretch, BROAD)
    return basis.with_affine_terms("scalar")


def _blend(first: Expansion, second: Expansion, share: float) -> Expansion:
    coefficients = torch.cat([(1 - share) * first.coefficients, share * second.coefficients])
    return Expansion(torch.cat([first.quadrics, second.quadrics]), coefficients, BROAD)
