"""The stages of fitting one field, steady or changing."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.compressibility import kind_of_flow
from hpst_surrogate.stream.field import Field
from hpst_surrogate.stream.kernels import Basis, Expansion, Kind
from hpst_surrogate.stream.learner import Context, Learner
from hpst_surrogate.stream.modes import Modes
from hpst_surrogate.stream.patches import fit_patches
from hpst_surrogate.stream.posterior import Observations, Posterior
from hpst_surrogate.stream.trust import neighbours_of, trust

_SKETCH_STEPS = 10
_DRAWS = 24
_MOST_ROWS = 40_000  # values that the broad kernels are solved on; patches then see them all
_MOST_PLACES, _MOST_SAMPLES = 25_000, 1_500_000  # of a changing flow


@dataclass(frozen=True)
class Plan:
    name: str
    kind: Kind
    decide: bool  # whether the data may narrow a general flow to a solenoidal one
    robust: bool
    steps: int
    size: int  # basis functions in the final solve
    modes: int


@dataclass(frozen=True, eq=False)
class Fitted:
    """`rows` are the samples that were used, and `weight` the trust in each."""

    field: Field
    kind: Kind
    rows: Array
    weight: Array


def fit_field(inputs: Array, values: Array, dimension: int, plan: Plan, context: Context) -> Fitted:
    # Medians, since a single wild vector could otherwise set the scale.
    mean = np.median(values, axis=0)
    distance = np.linalg.norm(values - mean, axis=1)
    spread = float(np.sqrt(np.mean(distance.clip(max=3 * np.quantile(distance, 0.9) or np.inf) ** 2) / values.shape[1]))
    scaled = (values - mean) / (spread or 1)
    fit = _fit_steady if inputs.shape[1] == dimension else _fit_changing
    fitted = fit(inputs, scaled, mean / (spread or 1), plan, context)
    return replace(fitted, field=replace(fitted.field, mean=mean, spread=spread))


def _fit_steady(x: Array, values: Array, mean: Array, plan: Plan, context: Context) -> Fitted:
    seen = Observations(context.tensor(x), context.tensor(values[:, :, None]), context.tensor(np.ones(len(x))))
    neighbours = neighbours_of(seen.x) if plan.robust else None
    if neighbours is not None:  # the median test, to keep the wildest vectors out of the first fit
        seen = _reweighted(seen, seen.values[neighbours].median(1).values, 0.01, neighbours)
    learner = Learner(seen, plan.kind, mean, plan.name, context)
    seen = learner.train(seen, _SKETCH_STEPS, robust=plan.robust)
    learner.listen(_solved(seen.rows(learner.rows), learner.basis())[0])
    if plan.decide:
        seen = learner.train(seen, plan.steps // 3, robust=plan.robust, settle=False)
        learner.kind = kind_of_flow(learner, seen)
    seen = learner.train(seen, plan.steps - plan.decide * plan.steps // 3, robust=plan.robust)

    context.progress.report(f"Solving for {plan.name}")
    if neighbours is not None and len(seen) > len(learner.rows):
        field, posterior = _solved(seen.rows(learner.rows), learner.basis(plan.size // 2))
        seen = _reweighted(seen, field(seen.x).view_as(seen.values), posterior.noise, neighbours)
    basis = learner.basis(plan.size)
    broad, posterior = _solved(seen.rows(context.some(len(seen), _MOST_ROWS // values.shape[1])), basis)
    field = _refined(seen, broad, posterior, basis, learner, context)
    return Fitted(field, learner.kind, np.arange(len(x)), seen.weight.cpu().numpy())


def _fit_changing(inputs: Array, values: Array, mean: Array, plan: Plan, context: Context) -> Fitted:
    place = np.unique(inputs[:, :-1], axis=0, return_inverse=True)[1]
    count = place.max() + 1
    kept = context.some(count, min(_MOST_PLACES, count * _MOST_SAMPLES // len(place))).cpu().numpy()
    rows = np.flatnonzero(np.isin(place, kept))
    modes = Modes(inputs[rows, :-1], inputs[rows, -1], values[rows], context)
    samples = Observations(*map(context.tensor, (inputs[rows], values[rows, :, None], modes.weight)))
    neighbours = neighbours_of(samples.x) if plan.robust else None

    def alternate(size: int, rounds: int) -> tuple[Expansion, Posterior]:
        context.progress.report(f"Solving for the modes of {plan.name}")
        if neighbours is not None and modes.fields.shape[2] > 1 and modes.fields[:, :, 1:].any():
            fitted = context.tensor(modes.fitted()[:, :, None])
            noise = (samples.values - fitted).square().mean((1, 2)).median()
            modes.weight = _reweighted(samples, fitted, noise, neighbours).weight.cpu().numpy()
        return modes.alternate(learner.basis(size), 1 if context.progress.cancelled else rounds)

    learner = Learner(modes.observations(), plan.kind, mean, plan.name, context)
    alternate(0, 1)
    modes.add_modes(learner.basis(), plan.modes)
    alternate(0, 4)
    learner.train(modes.observations(), _SKETCH_STEPS, robust=False)
    learner.listen(alternate(0, 3)[0])
    learner.train(modes.observations(), plan.steps // 3, robust=False, settle=False)
    alternate(0, 2)
    if plan.decide:
        learner.kind = kind_of_flow(learner, modes.observations())
    learner.train(modes.observations(), plan.steps // 2, robust=False)
    broad, posterior = alternate(plan.size // 2, 3)
    field = _refined(modes.observations(), broad, posterior, learner.basis(plan.size // 2), learner, context)
    return Fitted(replace(field, amplitudes=modes.amplitudes), learner.kind, rows, modes.weight)


def _solved(seen: Observations, basis: Basis) -> tuple[Expansion, Posterior]:
    posterior = Posterior(seen, basis)
    return basis.weighted(posterior.weights), posterior


def _reweighted(seen: Observations, fitted: Tensor, noise: Tensor | float, neighbours: Tensor) -> Observations:
    missed = (seen.values - fitted).square().mean((1, 2))
    return seen.weighted(
        trust(seen.values.flatten(1), fitted.flatten(1), missed, missed * 0 + noise + 1e-10, neighbours)
    )


def _refined(
    seen: Observations, broad: Expansion, posterior: Posterior, basis: Basis, learner: Learner, context: Context
) -> Field:
    residual = replace(seen, values=seen.values - broad(seen.x).view_as(seen.values))
    patches = fit_patches(residual, learner.kind, learner.stretch, len(basis.quadrics) // 2, context)[0]
    generator = torch.Generator().manual_seed(int(context.random.integers(2**62)))
    return Field(
        np.zeros(seen.values.shape[1]), 1, broad, patches, None, basis.weighted(posterior.draws(_DRAWS, generator))
    )
