"""A model: Shepard's inverse-distance weighting.

hpst --plugin examples/shepard_model.py compare wake --models shepard knn rbf
"""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.plugin import Model, hookimpl, option


@dataclass(frozen=True)
class Options:
    neighbours: int = option(8, "Samples that are weighed.", minimum=1)
    power: float = option(2.0, "A weight is the distance to the minus this power.", above=0, maximum=10)


def fit(training):
    """All that the model needs later, as named arrays. They are what its file holds."""
    return {"inputs": training.inputs, "velocity": training.velocity}


def restore(arrays, options):
    from scipy.spatial import KDTree

    tree = KDTree(arrays["inputs"])

    def predict(inputs):
        distances, rows = tree.query(inputs, range(1, min(options.neighbours, tree.n) + 1))
        weights = np.maximum(distances, 1e-12) ** -options.power
        weights /= weights.sum(axis=1, keepdims=True)
        return {"velocity": np.einsum("nk,nki->ni", weights, arrays["velocity"][rows])}

    return predict


@hookimpl
def hpst_models():
    return [Model("shepard", "Inverse-distance weighting of the nearest samples.", fit, restore, options=Options)]
