"""`stream-gnn` as the host sees it: `fit` and `restore`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from hpst_desktop.plugin import FACT, Array, Predictor, Progress, Training
from hpst_surrogate.devices import choose_device
from hpst_surrogate.options import StreamOptions
from hpst_surrogate.stream.coverage import Coverage, survey
from hpst_surrogate.stream.field import Field
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.stages import Plan, fit_field
from hpst_surrogate.stream.weighing import SPURIOUS_BELOW

_BATCH = 200_000
_CAUTION = 1.5  # the posterior takes the learned shapes as certain; this gives its intervals their due coverage
_CAUTION_IN_GAPS = 1.8  # times that, since no sample has had a say in the shapes there
_NOTES = {
    ("solenoidal", True): "The data shows no real divergence, so the field is exactly divergence-free.",
    ("general", True): "The data has divergence (compressible flow, or a cut through 3D flow), so the field keeps it.",
    ("solenoidal", False): "The field is exactly divergence-free, as was asked.",
    ("general", False): "The field may have divergence, as was asked.",
}


def fit(training: Training, options: StreamOptions, progress: Progress) -> dict[str, Array]:
    device = choose_device(options.device, double_precision=True)
    context = Context(np.random.default_rng(options.seed), device, progress, options.centres)
    d, count = training.dimension, len(training.inputs)
    inputs = np.vstack([training.inputs, training.walls])
    velocity = np.pad(training.velocity, ((0, len(training.walls)), (0, 0)))
    plan = Plan(
        "velocity",
        "solenoidal" if options.incompressible == "yes" else "general",
        decide=options.incompressible == "auto",
        reject=options.reject_spurious,
        steps=options.steps,
        modes=options.modes,
    )
    fitted = fit_field(inputs, velocity[:, :d], d, plan, context)
    fields, sound = {"velocity": fitted.field}, np.ones(len(inputs), bool)
    sound[fitted.rows] = fitted.trust >= SPURIOUS_BELOW
    sound[count:] = True

    scalar = replace(plan, kind="scalar", decide=False, steps=plan.steps // 5)
    if velocity.shape[1] > d:
        crossing = replace(scalar, name="the crossing velocity")
        fields["crossing"] = fit_field(inputs[sound], velocity[sound, d:], d, crossing, context).field
    if training.pressure is not None and np.count_nonzero(known := np.isfinite(training.pressure)) > 0.5 * count:
        pressure = replace(scalar, name="pressure", reject=False)
        fields["pressure"] = fit_field(
            training.inputs[known], training.pressure[known, None], d, pressure, context
        ).field

    trusted = inputs[fitted.rows[fitted.trust > 0.5], :d]
    coverage = survey(trusted, fitted.places, fitted.missed, fitted.noise, context.random)
    facts = {
        "incompressible": fitted.kind == "solenoidal",
        "noise": coverage.pop("noise"),
        "spurious_vectors": (~sound).sum(),
    }
    facts["note"] = _NOTES[fitted.kind, options.incompressible == "auto"]
    groups = {name: field.to_arrays() for name, field in fields.items()} | {"coverage": coverage}
    arrays = {f"{group}.{name}": values for group, named in groups.items() for name, values in named.items()}
    return arrays | {FACT + name: np.array(value) for name, value in facts.items()} | {"spurious": inputs[~sound]}


def restore(arrays: Mapping[str, Array]) -> Predictor:
    """On the CPU in double precision, so that a model gives the same values wherever it was fitted."""

    def group(name: str) -> dict[str, Array]:
        return {key.removeprefix(f"{name}."): values for key, values in arrays.items() if key.startswith(f"{name}.")}

    parts = [Field.from_arrays(stored) for stored in map(group, ("velocity", "crossing")) if stored]
    pressure = Field.from_arrays(group("pressure")) if group("pressure") else None
    coverage, spurious, d = Coverage(group("coverage")), KDTree(arrays["spurious"]), len(parts[0].mean)

    def predict_batch(inputs: Array, details: bool) -> dict[str, Array]:
        if not details:
            return {"velocity": np.hstack([part.values(inputs) for part in parts])}
        velocity, gradient = map(np.hstack, zip(*(part.values_and_gradient(inputs) for part in parts), strict=True))
        predicted = {"velocity": velocity, "gradient": gradient}
        remoteness, excess = coverage(inputs[:, :d])
        outside, caution = remoteness > 1, _CAUTION * np.clip(remoteness + 0.5, 1, _CAUTION_IN_GAPS)
        if (amplitudes := parts[0].amplitudes) is not None:
            outside |= (inputs[:, -1] < amplitudes.t[0] - 1e-9) | (inputs[:, -1] > amplitudes.t[-1] + 1e-9)
        predicted |= {"uncertainty": np.sqrt(caution**2 * parts[0].variance(inputs) + excess), "outside": outside}
        predicted["spurious"] = np.isfinite(spurious.query(inputs, distance_upper_bound=1e-9)[0])
        return predicted | ({"pressure": pressure.values(inputs)[:, 0]} if pressure else {})

    def predict(inputs: Array, details: bool = True) -> dict[str, Array]:
        batches = [predict_batch(batch, details) for batch in np.array_split(inputs, 1 + len(inputs) // _BATCH)]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}

    return predict
