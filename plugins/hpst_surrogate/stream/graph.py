"""The graph over the centres, with what a first, rough fit says about the flow at each."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.centres import LEVELS, Centres
from hpst_surrogate.stream.kernels import Expansion

DIRECTIONS = 5
FEATURES = 1 + LEVELS + 2 * (DIRECTIONS - 1) + 4
_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Graph:
    """`features` do not change when the flow is turned, and the traceless `directions` turn with it.

    Position is no feature: with it, the network learns the noise.
    """

    points: Tensor  # (M, d)
    level: Tensor
    log_size: Tensor
    directions: Tensor  # (M, DIRECTIONS, d, d)
    features: Tensor  # (M, FEATURES)
    neighbours: Tensor


@dataclass(frozen=True, eq=False)
class Sketch:
    """A rough fit with c K outputs, and the mean that was taken off its first field."""

    field: Expansion
    mean: Array


def build_graph(centres: Centres, stretch: Tensor, sketch: Sketch | None) -> Graph:
    count, dimension = centres.points.shape
    directions = np.zeros((count, DIRECTIONS, dimension, dimension))
    directions[:, 0], features = centres.log_aspect, np.zeros((count, FEATURES))
    if sketch is not None:
        directions[:, 1:], invariants = _describe(centres, stretch, sketch)
        scalars = np.column_stack([centres.log_size, invariants])
        features = np.hstack(
            [(scalars - scalars.mean(axis=0)) / (scalars.std(axis=0) + 1e-6), np.eye(LEVELS)[centres.level]]
        )
    neighbours = KDTree(centres.points).query(centres.points, range(2, min(_NEIGHBOURS + 1, count) + 1))[1]
    arrays = centres.points, centres.level, centres.log_size, directions, features.astype(np.float32), neighbours
    return Graph(*(torch.as_tensor(array, device=stretch.device) for array in arrays))


def _describe(centres: Centres, stretch: Tensor, sketch: Sketch) -> tuple[Array, Array]:
    """Along which directions the flow runs, and its values, slopes and spin change; and by how much."""
    count, d = centres.points.shape
    steps = np.vstack([np.zeros(d), np.eye(d), -np.eye(d)]) / 2 * np.exp(-centres.log_size)[:, None, None]
    probes = torch.as_tensor(centres.points[:, None] + steps, device=stretch.device) * stretch
    components = len(sketch.mean)
    flow = sketch.field(probes[:, 0]).view(count, components, -1)[:, :, 0].cpu().numpy() + sketch.mean
    slopes = (sketch.field.gradient(probes.flatten(0, 1)) * stretch).cpu().numpy()
    slopes = np.moveaxis(slopes.reshape(count, len(steps[0]), components, -1, d), -1, 2)  # (M, probe, d, c, K)
    is_vector = components == d
    spins = slopes - slopes.swapaxes(2, 3) if is_vector else slopes
    stream = (flow / stretch.cpu().numpy())[:, :, None] if is_vector else slopes[:, 0]
    changes = [stream, slopes.swapaxes(1, 2), *(x[:, 1 : d + 1] - x[:, d + 1 :] for x in (slopes, spins))]

    directions, invariants = [], []
    for change in changes:
        rows = change.reshape(count, d, -1)
        tensor = rows @ rows.mT
        size = np.einsum("nii->n", tensor)
        padded = _above_floor(size)
        directions.append((tensor - size[:, None, None] * np.eye(d) / d) / padded[:, None, None])
        invariants += [np.log(padded), np.linalg.norm(directions[-1], axis=(1, 2))]
    spin, slope = (np.square(x).reshape(count, -1).sum(axis=1) for x in (spins, slopes))
    alignments = [np.einsum("nij,nij->n", directions[0], directions[other]) for other in (1, 3)]
    return np.stack(directions, 1), np.column_stack(
        [*invariants, np.log(_above_floor(spin)), spin / (slope + 1e-12), *alignments]
    )


def _above_floor(sizes: Array) -> Array:
    return sizes + 1e-2 * np.median(sizes) + 1e-12
