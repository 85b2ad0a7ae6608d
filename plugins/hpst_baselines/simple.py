"""The paper's baselines: the mean, a linear fit, and nearest neighbours."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree

from hpst_baselines.options import KnnOptions
from hpst_desktop.plugin import Array, Predictor, Training


def fit_mean(training: Training) -> dict[str, Array]:
    slope = np.zeros((training.inputs.shape[1], training.velocity.shape[1]))
    return {"intercept": training.velocity.mean(axis=0), "slope": slope}


def fit_linear(training: Training) -> dict[str, Array]:
    terms = np.column_stack([np.ones(len(training.inputs)), training.inputs])
    coefficients = np.linalg.lstsq(terms, training.velocity)[0]
    return {"intercept": coefficients[0], "slope": coefficients[1:]}


def restore_affine(arrays: Mapping[str, Array]) -> Predictor:
    return lambda inputs: {"velocity": arrays["intercept"] + inputs @ arrays["slope"]}


def fit_knn(training: Training) -> dict[str, Array]:
    return {"inputs": training.inputs, "velocity": training.velocity}


def restore_knn(arrays: Mapping[str, Array], options: KnnOptions) -> Predictor:
    tree = KDTree(arrays["inputs"])
    ranks = range(1, min(options.k, tree.n) + 1)

    def predict(inputs: Array) -> dict[str, Array]:
        batches = np.array_split(inputs, 1 + len(inputs) * len(ranks) // 2**22)
        nearest = (tree.query(batch, ranks, workers=-1)[1] for batch in batches)
        return {"velocity": np.concatenate([arrays["velocity"][rows].mean(axis=1) for rows in nearest])}

    return predict
