"""Random batches of samples from several cases, drawn from a file so that memory does not grow with the cases."""

from collections.abc import Iterable
from typing import IO

import numpy as np
import torch
from torch import Tensor

from hpst_desktop.plugin import Array, Case
from hpst_surrogate.design.geometry import Geometry
from hpst_surrogate.design.network import Batch

_CASES = 16  # in a batch
_LEAST_SPREAD = 0.01  # of a feature, so that rounding on an even mesh is not taken for a signal


def as_tensor(values: Array, device: torch.device) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=device)


def case_arrays(geometry: Geometry, parameters: Array) -> tuple[Array, ...]:
    """The fields of a `Batch` that follow the samples."""
    return geometry.nodes, geometry.neighbours, geometry.body, parameters


class Batches:
    def __init__(self, cases: Iterable[tuple[Case, Geometry]], file: IO[bytes], device: torch.device) -> None:
        """Each case's samples are shuffled in the file, so that any stretch of them is a random draw."""
        random, by_case, moments, variances, counts = np.random.default_rng(0), [], [], [], []
        for case, geometry in cases:
            rows = np.hstack([geometry.samples, case.values], dtype=np.float32)[case.valid]
            file.write(random.permutation(rows).data)
            by_case.append(case_arrays(geometry, case.parameters))
            moments.append((geometry.samples.mean(axis=0), geometry.samples.var(axis=0)))
            variances.append(np.nanvar(case.values, axis=0))
            variances[-1][: case.components] = variances[-1][: case.components].mean()
            counts.append(case.valid.sum())
        file.flush()
        means, spreads = np.array(moments).swapaxes(0, 1)
        self.mean = means.mean(axis=0)
        self.spread = np.sqrt(spreads.mean(axis=0) + means.var(axis=0)).clip(min=_LEAST_SPREAD)
        self.sizes = case.shape.points.shape[1], len(self.mean), len(case.parameters), case.values.shape[1]
        self._rows = np.memmap(file, np.float32, "r").reshape(sum(counts), -1)
        self._counts, self._starts, self._device = np.array(counts), np.cumsum([0, *counts[:-1]]), device
        self._by_case = [as_tensor(np.array(column), device) for column in zip(*by_case, strict=True)]
        # A slow case counts as much as a fast one, but one at rest does not outweigh the rest.
        self._weights = as_tensor(1 / np.sqrt(np.array(variances) + 0.3 * np.mean(variances, axis=0) + 1e-12), device)

    def draw(self, samples: int, random: np.random.Generator) -> tuple[Batch, Tensor, Tensor]:
        """Also the true values, and the weight of a miss in each."""
        chosen = random.permutation(len(self._counts))[:_CASES]
        counts = self._counts[chosen, None]
        within = (random.integers(counts) + np.arange(max(1, samples // len(chosen)))) % counts
        rows, cases = as_tensor(self._rows[self._starts[chosen, None] + within], self._device), torch.as_tensor(chosen)
        features, values = rows.tensor_split([len(self.mean)], dim=2)
        return Batch(features, *(x[cases] for x in self._by_case)), values, self._weights[cases, None]
