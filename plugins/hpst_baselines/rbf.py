"""SciPy's `RBFInterpolator`, tuned as a careful user would tune it."""

from collections.abc import Mapping
from functools import lru_cache, partial
from itertools import product

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from hpst_baselines.options import RbfOptions
from hpst_desktop.plugin import Array, Predictor, Progress, Training

KERNELS = ("linear", "thin_plate_spline", "cubic")
_SMOOTHINGS = (1e-9, 1e-2, 1.0, 10.0, 100.0, 1e4)
_TRIAL_SAMPLES = 600
_BATCH = 1_000_000  # neighbours that are held at a time


def fit(training: Training, options: RbfOptions, progress: Progress) -> dict[str, Array]:
    # Coincident samples would make the systems singular, so they are averaged.
    inputs, place, copies = np.unique(training.inputs, axis=0, return_inverse=True, return_counts=True)
    velocity = np.column_stack([np.bincount(place, component) / copies for component in training.velocity.T])
    spacing = np.median(KDTree(inputs).query(inputs[:: 1 + len(inputs) // 5000], [2])[0])
    inputs = inputs / spacing

    kernels = KERNELS if options.kernel == "auto" else (options.kernel,)
    trials = list(product(kernels, _SMOOTHINGS if options.smoothing is None else (options.smoothing,)))
    order = np.random.default_rng(options.seed).permutation(len(inputs))
    checked, used = np.split(order, [np.clip(len(inputs) // 10, 1, _TRIAL_SAMPLES)])
    local, errors = _LocalInterpolant(inputs[used], velocity[used], options.neighbours), []
    for trial in trials:
        errors.append(np.mean((local(inputs[checked], *trial) - velocity[checked]) ** 2))
        progress.report("Choosing the smoothing", len(errors), len(trials))
        if progress.cancelled:
            break
    kernel, smoothing = trials[int(np.argmin(errors))]
    chosen = {"kernel": KERNELS.index(kernel), "smoothing": smoothing, "spacing": spacing}
    return {"inputs": inputs, "velocity": velocity, **{name: np.array(value) for name, value in chosen.items()}}


def restore(arrays: Mapping[str, Array], options: RbfOptions) -> Predictor:
    local = _LocalInterpolant(arrays["inputs"], arrays["velocity"], options.neighbours)
    settings = KERNELS[int(arrays["kernel"])], float(arrays["smoothing"])

    def predict(inputs: Array) -> dict[str, Array]:
        batches = np.array_split(inputs / arrays["spacing"], 1 + len(inputs) * options.neighbours // _BATCH)
        return {"velocity": np.concatenate([local(batch, *settings) for batch in batches])}

    return predict


class _LocalInterpolant:
    def __init__(self, inputs: Array, values: Array, neighbours: int) -> None:
        self._inputs, self._values, self._tree = inputs, values, KDTree(inputs)
        self._neighbours = min(neighbours, len(inputs))
        self._interpolator = lru_cache(maxsize=2)(partial(RBFInterpolator, inputs, values, self._neighbours))

    def __call__(self, points: Array, kernel: str, smoothing: float) -> Array:
        """On a stretched mesh the neighbours may lie on one line, where only the linear kernel has a solution."""
        around = self._inputs[self._tree.query(points, range(1, self._neighbours + 1), workers=-1)[1]]
        around -= around.mean(axis=1, keepdims=True)
        variances = np.linalg.eigvalsh(around.mT @ around)
        flat = variances[:, 0] <= 1e-4 * variances[:, -1]
        values = np.empty((len(points), self._values.shape[1]))
        for rows, name in ((flat, "linear"), (~flat, kernel)):
            if rows.any():
                values[rows] = self._interpolator(smoothing, name)(points[rows])
        return values
