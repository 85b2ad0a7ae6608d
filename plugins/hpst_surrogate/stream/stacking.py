"""Blend several fits by their leave-one-out misses, as a guard against noise that is not white and even."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.optimize import nnls
from torch import Tensor

from hpst_surrogate.stream.centres import place_centres
from hpst_surrogate.stream.kernels import BROAD, Basis, Expansion, make_basis
from hpst_surrogate.stream.learner import Context, Learner
from hpst_surrogate.stream.posterior import Diagnosis, Observations, Posterior, diagnose
from hpst_surrogate.stream.weighing import evened, weighed

_REAL_SHARE = 0.35
_FLATTERY = 1.05  # learned shapes have seen the left-out samples, so they miss them by too little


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

    The members are the shaped kernels; the same, with less weight where they miss most; and unless the
    field has to be divergence-free, plain bumps for each component. If the matter is `undecided` and the bumps earn
    a real share, as they do in measured flows, the learner's kind becomes general.
    """
    basis = learner.basis(size)
    design = basis.design(seen.x)
    even, found = _member(seen, basis, design, context)
    seen = weighed(seen, found, neighbours) if reject else seen
    members = [even, _member(evened(seen, found, neighbours), basis, design, context)[0]]
    flattery = [_FLATTERY, _FLATTERY]
    if learner.kind == "general" or undecided:
        bumps = _bumps(seen.x, learner.stretch, size, context)
        members.append(_member(replace(seen, values=seen.values.mT), bumps, bumps.design(seen.x), context)[0])
        flattery.append(1)
    misses = torch.stack([(member.misses * seen.trust[:, None].sqrt()).ravel() for member in members], 1)
    shares = _shares(misses.cpu().numpy() * flattery)
    if learner.kind == "solenoidal" and undecided:
        if shares[2] > _REAL_SHARE:
            learner.kind = "general"
        else:
            shares = [*_shares(misses[:, :2].cpu().numpy()), 0]

    def blend(parts: Sequence[Expansion]) -> Expansion:
        shaped = shares[0] * parts[0].coefficients + shares[1] * parts[1].coefficients
        rest = [
            (part.quadrics, share * part.coefficients)
            for part, share in zip(parts[2:], shares[2:], strict=True)
            if share
        ]
        return Expansion(*(torch.cat(x) for x in zip((basis.quadrics, shaped), *rest, strict=True)), BROAD)

    # Members err alike, so their draws must add up and not average out: the shaped ones share theirs.
    return (
        blend([member.field for member in members]),
        blend([even.draws, even.draws, *(m.draws for m in members[2:])]),
        seen,
    )


def _member(seen: Observations, basis: Basis, design: Tensor, context: Context) -> tuple[_Member, Diagnosis]:
    posterior = Posterior(seen, basis, design)
    found, fields = diagnose(seen, design, posterior)[0], seen.values.shape[2]
    draws = basis.weighted(posterior.draws(context.generator(), fields) / fields**0.5)
    misses = (seen.values - found.fitted).flatten(1) / found.kept[:, None]
    return _Member(basis.weighted(posterior.weights), draws, misses), found


def _bumps(x: Tensor, stretch: Tensor, size: int, context: Context) -> Basis:
    """Round kernels whose variance grows with their width, which is as rough a prior as a thin-plate spline's."""
    points = (x / stretch).cpu().numpy()
    centres = place_centres(points, points[:, :0], size * 3 // 5, context.random, levels=5)
    inverse_width = context.tensor(np.exp(centres.log_size))[:, None]
    shapes = 1.2 * inverse_width[:, :, None] * torch.eye(x.shape[1]).to(x)
    basis = make_basis("scalar", context.tensor(centres.points) * stretch, shapes, inverse_width**-0.75, stretch, BROAD)
    return basis.with_affine_terms("scalar")


def _shares(misses: np.ndarray) -> list[float]:
    """The convex combination of the columns with the least norm."""
    scaled = misses / (np.linalg.norm(misses[:, 0]) or 1)
    shares = nnls(np.vstack([scaled, np.ones(misses.shape[1])]), np.append(np.zeros(len(misses)), 1))[0]
    return list(map(float, shares / shares.sum()))
