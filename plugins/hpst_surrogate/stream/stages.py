"""The stages of fitting one field, steady or changing."""

from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.compressibility import kind_of_flow, leaves_a_smooth_miss
from hpst_surrogate.stream.field import Field
from hpst_surrogate.stream.kernels import Basis, Expansion, Kind, channel_count
from hpst_surrogate.stream.learner import Context, Learner
from hpst_surrogate.stream.modes import Modes
from hpst_surrogate.stream.patches import fit_patches
from hpst_surrogate.stream.posterior import Diagnosis, Observations, Posterior
from hpst_surrogate.stream.stacking import stacked_fit
from hpst_surrogate.stream.weighing import evened, neighbours_of, weighed

_SKETCH_STEPS = 10
_STEPS_BEFORE_DECIDING = 9
_MOST_ROWS = 40_000  # values that the broad kernels are solved on; patches then see them all
_MOST_PLACES, _MOST_SAMPLES = 25_000, 1_500_000  # of a changing flow


@dataclass(frozen=True)
class Plan:
    name: str
    kind: Kind
    decide: bool  # whether the data may narrow a general flow to a solenoidal one
    reject: bool  # spurious vectors
    steps: int
    size: int  # basis functions in the final solve
    modes: int


@dataclass(frozen=True, eq=False)
class Fitted:
    """`rows` are the samples that were used, and `trust` the trust in each."""

    field: Field
    kind: Kind
    rows: Array
    trust: Array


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
    seen = _unweighed(x, values, context)
    neighbours = neighbours_of(seen.x)
    if plan.reject:  # the median test, to keep the wildest vectors out of the first fit
        seen = weighed(seen, Diagnosis.of_residual(seen, seen.values[neighbours].median(1).values, 0.01), neighbours)
    learner = Learner(seen, plan.kind, mean, plan.name, context)
    seen = learner.train(seen, _SKETCH_STEPS, reject=plan.reject)
    learner.listen(_solved(seen.rows(learner.rows), learner.basis(), context)[0])
    early = min(plan.steps // 4, _STEPS_BEFORE_DECIDING) if x.shape[1] == 2 else min(plan.steps, 3)
    seen = learner.train(seen, early, reject=plan.reject, settle=False)
    if plan.decide:
        learner.kind = kind_of_flow(learner, seen)
    seen = learner.train(seen, plan.steps - early, reject=plan.reject)
    if channel_count(learner.kind, x.shape[1]) == 1:  # with more channels, a step costs several times as much
        learner.add_network()
        seen = learner.train(seen, plan.steps, reject=plan.reject)

    context.progress.report(f"Solving for {plan.name}")
    if len(seen) == len(learner.rows):
        broad, draws, seen = stacked_fit(
            seen, learner, plan.size, neighbours, context, reject=plan.reject, undecided=plan.decide
        )
    else:
        rough, _, noise = _solved(seen.rows(learner.rows), learner.basis(plan.size // 2), context)
        found = Diagnosis.of_residual(seen, rough(seen.x).view_as(seen.values), noise)
        seen = weighed(seen, found, neighbours) if plan.reject else seen
        # What the broad kernels cannot resolve would make them ring, so it is left to the patches.
        part = evened(seen, found, neighbours).rows(context.some(len(seen), _MOST_ROWS // values.shape[1]))
        broad, draws, _ = _solved(part, learner.basis(plan.size), context)
    field = _refined(seen, broad, draws, learner, context, undecided=plan.decide)
    return Fitted(field, learner.kind, np.arange(len(x)), seen.trust.cpu().numpy())


def _fit_changing(inputs: Array, values: Array, mean: Array, plan: Plan, context: Context) -> Fitted:
    place = np.unique(inputs[:, :-1], axis=0, return_inverse=True)[1]
    count = place.max() + 1
    kept = context.some(count, min(_MOST_PLACES, count * _MOST_SAMPLES // len(place))).cpu().numpy()
    rows = np.flatnonzero(np.isin(place, kept))
    modes = Modes(inputs[rows, :-1], inputs[rows, -1], values[rows], context)
    samples = _unweighed(inputs[rows], values[rows], context)
    neighbours = neighbours_of(samples.x) if plan.reject else None

    def alternate(size: int, rounds: int) -> tuple[Expansion, Expansion]:
        context.progress.report(f"Solving for the modes of {plan.name}")
        if neighbours is not None and modes.fields.shape[2] > 1 and modes.fields[:, :, 1:].any():
            fitted = context.tensor(modes.fitted()[:, :, None])
            noise = (samples.values - fitted).square().mean((1, 2)).median()
            found = Diagnosis.of_residual(samples, fitted, noise)
            modes.weight = weighed(samples, found, neighbours).trust.cpu().numpy()
        return modes.alternate(learner.basis(size), 1 if context.progress.cancelled else rounds)

    learner = Learner(modes.observations(), plan.kind, mean, plan.name, context)
    alternate(0, 1)
    modes.add_modes(learner.basis(), plan.modes)
    alternate(0, 4)
    learner.train(modes.observations(), _SKETCH_STEPS)
    learner.listen(alternate(0, 3)[0])
    learner.train(modes.observations(), plan.steps // 2, settle=False)
    alternate(0, 2)
    if plan.decide:
        learner.kind = kind_of_flow(learner, modes.observations())
    learner.train(modes.observations(), plan.steps // 2)
    broad, draws = alternate(plan.size // 2, 3)
    field = _refined(modes.observations(), broad, draws, learner, context)
    return Fitted(replace(field, amplitudes=modes.amplitudes), learner.kind, rows, modes.weight)


def _solved(seen: Observations, basis: Basis, context: Context) -> tuple[Expansion, Expansion, Tensor]:
    """The field, its draws, and the noise variance."""
    posterior = Posterior(seen, basis)
    return basis.weighted(posterior.weights), basis.weighted(posterior.draws(context.generator())), posterior.noise


def _unweighed(x: Array, values: Array, context: Context) -> Observations:
    return Observations(*map(context.tensor, (x, values[:, :, None], np.ones(len(x)), np.ones(len(x)))))


def _refined(
    seen: Observations,
    broad: Expansion,
    draws: Expansion,
    learner: Learner,
    context: Context,
    *,
    undecided: bool = False,
) -> Field:
    residual, resolved = (
        replace(seen, values=seen.values - broad(seen.x).view_as(seen.values)),
        len(broad.quadrics) // 2,
    )
    patches, left = fit_patches(residual, learner.kind, learner.stretch, resolved, context)
    if undecided and learner.kind == "solenoidal" and patches and leaves_a_smooth_miss(left):
        learner.kind = "general"
        patches = fit_patches(residual, learner.kind, learner.stretch, context.centres // 4, context)[0]
    return Field(np.zeros(seen.values.shape[1]), 1, broad, patches, None, draws)
