"""Blend several fits by their leave-one-out misses, as a guard against noise that is not white and even."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hpst_surrogate.stream.centres import place_centres
from hpst_surrogate.stream.kernels import BROAD, Basis, Expansion, make_basis
from hpst_surrogate.stream.learner import Context, Learner
from hpst_surrogate.stream.posterior import Diagnosis, Observations, Posterior, diagnose
from hpst_surrogate.stream.weighing import evened, weighed

_REAL_SHARE = 0.45
_FLATTERY = 1.05  # learned shapes and weights have seen the left-out samples, so they miss them by too little


@dataclass(frozen=True, eq=False)
class _Member:
    field: Expansion
    draws: Expansion
    misses: Tensor


def stacked_fit(
    seen: Observations,
    learner: Learner,
    size: int,
    neighbours: Tensor,
    context: Context,
    *,
    reject: bool,
    undecided: bool,
) -> tuple[Expansion, Expansion, Observations]:
    """The field, its draws, and the observations with their final trust.

    Unless the field has to be divergence-free, plain bumps for each component are blended in. If the matter is
    `undecided` and they earn a real share, as they do in measured flows, the learner's kind becomes general.
    """
    shaped, seen = _best_member(seen, learner.basis(size), neighbours, reject, context)
    if learner.kind == "solenoidal" and not undecided:
        return shaped.field, shaped.draws, seen
    by_component, bumps = replace(seen, values=seen.values.mT), _bumps(seen.x, learner.stretch, size, context)
    plain = _best_member(by_component, bumps, neighbours, False, context)[0]
    share = _share(*(seen.trust[:, None].sqrt() * misses for misses in (_FLATTERY * shaped.misses, plain.misses)))
    if learner.kind == "solenoidal" and share < _REAL_SHARE:
        return shaped.field, shaped.draws, seen
    learner.kind = "general"
    return _blend(shaped.field, plain.field, share), _blend(shaped.draws, plain.draws, share), seen


def _best_member(
    seen: Observations, basis: Basis, neighbours: Tensor, reject: bool, context: Context
) -> tuple[_Member, Observations]:
    """The fit with even noise, or the one with less weight where it misses most if that is clearly better."""
    design = basis.design(seen.x)
    even, found = _member(seen, basis, design, context)
    seen = weighed(seen, found, neighbours) if reject else seen
    uneven, trust = _member(evened(seen, found, neighbours), basis, design, context)[0], seen.trust[:, None].sqrt()
    better = _FLATTERY * (trust * uneven.misses).norm() < (trust * even.misses).norm()
    return uneven if better else even, seen


def _member(seen: Observations, basis: Basis, design: Tensor, context: Context) -> tuple[_Member, Diagnosis]:
    posterior = Posterior(seen, basis, design)
    found, fields = diagnose(seen, design, posterior)[0], seen.values.shape[2]
    draws = basis.weighted(posterior.draws(context.generator(), fields) / fields**0.5)
    misses = (seen.values - found.fitted).flatten(1) / found.kept[:, None]
    return _Member(basis.weighted(posterior.weights), draws, misses), found


def _bumps(x: Tensor, stretch: Tensor, size: int, context: Context) -> Basis:
    """Round kernels whose variance grows with their width, which is as rough a prior as a thin-plate spline's."""
    points = (x / stretch).cpu().numpy()
    centres = place_centres(points, points[:, :0], size // 2, context.random, levels=5)
    inverse_width = context.tensor(np.exp(centres.log_size))[:, None]
    shapes = 1.2 * inverse_width[:, :, None] * torch.eye(x.shape[1]).to(x)
    basis = make_basis("scalar", context.tensor(centres.points) * stretch, shapes, inverse_width**-0.75, stretch, BROAD)
    return basis.with_affine_terms("scalar")


def _share(first: Tensor, second: Tensor) -> float:
    """The share of the second in the blend of two misses that is smallest."""
    difference = first - second
    return float(((first * difference).sum() / (difference.square().sum() + 1e-30)).clamp(0, 1))


def _blend(first: Expansion, second: Expansion, share: float) -> Expansion:
    coefficients = torch.cat([(1 - share) * first.coefficients, share * second.coefficients])
    return Expansion(torch.cat([first.quadrics, second.quadrics]), coefficients, BROAD)
