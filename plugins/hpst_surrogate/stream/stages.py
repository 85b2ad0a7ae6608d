"""The stages of fitting one field, steady or changing."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.compressibility import kind_of_flow, needs_free_detail, needs_plain_bumps
from hpst_surrogate.stream.detail import Detail, Refiner
from hpst_surrogate.stream.field import Field
from hpst_surrogate.stream.kernels import Expansion, Kind, channel_count
from hpst_surrogate.stream.learner import Context, Learner
from hpst_surrogate.stream.modes import Modes
from hpst_surrogate.stream.posterior import Diagnosis, Observations, Posterior
from hpst_surrogate.stream.stacking import Broad, best_weights, plain_fit, plain_share
from hpst_surrogate.stream.weighing import evened, neighbours_of, weighed
from hpst_surrogate.stream.widening import WideFit

_SKETCH_STEPS = 10
_STEPS_BEFORE_DECIDING = {2: 9, 3: 3}  # by dimension
_COSTLY_SHARE = 0.6  # of the steps, where each has several channels or fields and so costs several times as much
_NARROW, _MODAL, _WIDE = 3, 4, {2: 11, 3: 15}  # basis functions for each centre of the finest level
_FEW_COORDINATES = 3200  # up to which the shapes are so uncertain that two fits are averaged
_MOST_ROWS = 40_000  # values that the broad kernels are solved on; the detail then sees them all
_MOST_PLACES, _MOST_SAMPLES = 25_000, 1_500_000  # of a changing flow


@dataclass(frozen=True)
class Plan:
    name: str
    kind: Kind
    decide: bool  # whether the data may narrow a general flow to a solenoidal one
    reject: bool  # spurious vectors
    steps: int
    modes: int


@dataclass(frozen=True, eq=False)
class Fitted:
    """`rows` are the samples that were used, and `trust` the trust in each. `missed` has squares, at `places`."""

    field: Field
    kind: Kind
    rows: Array
    trust: Array
    places: Array
    missed: Array
    noise: float | None = None  # its variance, where it is known apart from the misses


def fit_field(inputs: Array, values: Array, dimension: int, plan: Plan, context: Context) -> Fitted:
    # Medians, since a single wild vector could otherwise set the scale.
    mean = np.median(values, axis=0)
    distance = np.linalg.norm(values - mean, axis=1)
    spread = float(np.sqrt(np.mean(distance.clip(max=3 * np.quantile(distance, 0.9) or np.inf) ** 2) / values.shape[1]))
    scaled = (values - mean) / (spread or 1)
    fit = _fit_steady if inputs.shape[1] == dimension else _fit_changing
    fitted = fit(inputs, scaled, mean / (spread or 1), plan, context)
    field, noise = replace(fitted.field, mean=mean, spread=spread), fitted.noise and fitted.noise * spread**2
    return replace(fitted, field=field, missed=fitted.missed * spread**2, noise=noise)


def _fit_steady(x: Array, values: Array, mean: Array, plan: Plan, context: Context) -> Fitted:
    seen = _unweighed(x, values, context)
    neighbours = neighbours_of(seen.x)
    if plan.reject:  # the median test, to keep the wildest vectors out of the first fit
        seen = weighed(seen, Diagnosis.of_residual(seen, seen.values[neighbours].median(1).values, 0.01), neighbours)
    seen, broad, kind = _fit_broad(seen, mean, neighbours, plan, context)
    if kind == "solenoidal" and x.size <= _FEW_COORDINATES and not context.progress.cancelled:
        again = replace(plan, name=f"{plan.name} again", kind=kind, decide=False, reject=False)
        second = _fit_broad(replace(seen, weight=seen.trust), mean, neighbours, again, context)[1]
        broad = broad if context.progress.cancelled else replace(broad.blended(second, 0.5), draws=broad.draws)
    refiner = _refiner(seen, broad, mean, context)
    detail = refiner.fit(kind)
    if plan.decide and kind == "solenoidal" and (free := needs_free_detail(detail, refiner)):
        kind, detail = "general", free
    trust, places, missed = (y.cpu().numpy() for y in (seen.trust, detail.x, detail.missed))
    return Fitted(_field(broad, detail, len(mean)), kind, np.arange(len(x)), trust, places, missed, detail.noise)


def _shape_kernels(seen: Observations, learner: Learner, plan: Plan) -> Observations:
    """Trains the learner, and lets the evidence decide its kind on the way."""
    dimension = seen.x.shape[1]
    seen = learner.train(seen, _SKETCH_STEPS, reject=plan.reject)
    basis = learner.basis()
    learner.listen(basis.weighted(Posterior(seen.rows(learner.rows), basis).weights))
    early = min(plan.steps // 4, _STEPS_BEFORE_DECIDING[dimension])
    seen = learner.train(seen, early, reject=plan.reject, settle=False)
    if plan.decide:
        learner.kind = kind_of_flow(learner, seen)
    steps = plan.steps if channel_count(learner.kind, dimension) == 1 else round(_COSTLY_SHARE * plan.steps)
    return learner.train(seen, steps - early, reject=plan.reject)


def _fit_broad(
    seen: Observations, mean: Array, neighbours: Tensor, plan: Plan, context: Context
) -> tuple[Observations, Broad, Kind]:
    """A narrow basis settles the weights of the samples and gives the uncertainty; a wide one gives the field."""
    learner = Learner(seen, plan.kind, mean, plan.name, context)
    seen = _shape_kernels(seen, learner, plan)
    context.progress.report(f"Solving for {plan.name}")
    narrow, few = learner.basis(_NARROW * context.centres), len(seen) == len(learner.rows)
    if few:
        seen, posterior = best_weights(seen, narrow, neighbours, reject=plan.reject)
        part = seen
    else:
        rough = Posterior(seen.rows(learner.rows), narrow)
        found = Diagnosis.of_residual(seen, narrow.weighted(rough.weights)(seen.x).view_as(seen.values), rough.noise)
        seen = weighed(seen, found, neighbours) if plan.reject else seen
        # What the broad kernels cannot resolve would make them ring, so it is left to the detail.
        part = evened(seen, found, neighbours).rows(context.some(len(seen), _MOST_ROWS // seen.values.shape[1]))
        posterior = Posterior(part, narrow)
    wide = WideFit(part, learner.basis(_WIDE[seen.x.shape[1]] * context.centres), posterior, context)
    broad = Broad(wide.field, narrow.weighted(posterior.draws(context.generator())))
    if few and (plan.decide or learner.kind != "solenoidal"):
        plain, misses = plain_fit(seen, learner.stretch, context)
        share = partial(plain_share, wide.misses(), misses, seen.trust)
        if learner.kind != "solenoidal" or needs_plain_bumps(share(wary=False)):
            return seen, broad.blended(plain, share(wary=True)), plan.kind
    return seen, broad, learner.kind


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

    learner, steps = Learner(modes.observations(), plan.kind, mean, plan.name, context), _COSTLY_SHARE * plan.steps
    alternate(0, 1)
    modes.add_modes(learner.basis(), plan.modes)
    alternate(0, 4)
    learner.train(modes.observations(), _SKETCH_STEPS)
    learner.listen(alternate(0, 3)[0])
    learner.train(modes.observations(), int(steps / 2), settle=False)
    alternate(0, 2)
    if plan.decide:
        learner.kind = kind_of_flow(learner, modes.observations())
    learner.train(modes.observations(), int(steps / 2))
    broad = Broad(*alternate(_MODAL * context.centres, 3))
    detail = _refiner(modes.observations(), broad, mean, context).fit(learner.kind)
    field, sound = replace(_field(broad, detail, len(mean)), amplitudes=modes.amplitudes), rows[modes.weight > 0.5]
    missed = np.mean((values[sound] - field.values(inputs[sound])) ** 2, axis=1)
    return Fitted(field, learner.kind, rows, modes.weight, inputs[sound, :-1], missed)


def _unweighed(x: Array, values: Array, context: Context) -> Observations:
    return Observations(*map(context.tensor, (x, values[:, :, None], np.ones(len(x)), np.ones(len(x)))))


def _refiner(seen: Observations, broad: Broad, mean: Array, context: Context) -> Refiner:
    residual = replace(seen, values=seen.values - broad.field(seen.x).view_as(seen.values))
    return Refiner(residual, seen.values[:, :, 0] + context.tensor(mean), context)


def _field(broad: Broad, detail: Detail, components: int) -> Field:
    draws = replace(broad.draws, coefficients=detail.narrowing * broad.draws.coefficients)
    return Field(np.zeros(components), 1, broad.field, detail.patches, None, draws)
