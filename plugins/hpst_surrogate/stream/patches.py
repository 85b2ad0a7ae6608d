"""Compact kernels, grouped in boxes so that the cost of using them grows linearly."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.kernels import Basis, Expansion, applied, envelopes, homogeneous, squared


@dataclass(frozen=True, eq=False)
class Patch:
    """A field that is zero outside its box, of shape (2, d)."""

    field: Expansion
    box: Tensor


class BoxIndex:
    """Finds the points in a box, by bisecting along x and testing only that slab."""

    def __init__(self, x: Tensor) -> None:
        self._order = x[:, 0].argsort()
        self._sorted = x[self._order]
        self._first = self._sorted[:, 0].contiguous()

    def within(self, box: Tensor) -> Tensor:
        start, end = torch.searchsorted(self._first, box[:, 0].contiguous()).tolist()
        slab = self._sorted[start:end, 1:]
        return self._order[start:end][((slab >= box[0, 1:]) & (slab <= box[1, 1:])).all(1)]


class SparseDesign:
    """A compact basis at fixed places, as a linear map. Only the envelopes are stored, whatever the channels."""

    def __init__(self, basis: Basis, sizes: Sequence[int], boxes: Tensor, x: Tensor) -> None:
        """The basis's kernels come in groups of the given sizes, one for each box."""
        self._basis, self._X, index = basis, homogeneous(x), BoxIndex(x)
        blocks, moments = [], []
        for quadrics, box in zip(basis.quadrics.split(list(sizes)), boxes, strict=True):
            rows = index.within(box)
            envelope = envelopes(quadrics, self._X[rows], basis.power).T
            moments.append(envelope.square() @ squared(self._X[rows]))
            block = sparse.csr_array(envelope.cpu().numpy())
            columns = rows.int().cpu().numpy()[block.indices]
            blocks.append(sparse.csr_array((block.data, columns, block.indptr), (len(quadrics), len(x))))
        by_kernel = sparse.vstack(blocks, format="csr")
        del blocks
        self._by_kernel, self._by_place = (_as_tensor(y, x.device) for y in (by_kernel, by_kernel.T.tocsr()))
        self._moments = torch.cat(moments).view_as(basis.quadrics)

    def __call__(self, weights: Tensor) -> Tensor:
        """From shape (size, K) to (N, c, K)."""
        maps = self._by_place @ self._basis.weighted(weights).coefficients.flatten(1)
        return applied(maps, self._X).view(len(self._X), -1, weights.shape[1])

    def transposed(self, values: Tensor) -> Tensor:
        """From shape (N, c, K) to (size, K)."""
        moments = self._by_kernel @ (values[..., None] * self._X[:, None, None]).flatten(1)
        moments = moments.view(len(moments), 1, *values.shape[1:], -1)
        return (moments * self._basis.coefficients[:, :, :, None]).sum((2, 4)).transpose(0, 1).flatten(0, 1)

    def column_squares(self, component_weights: Tensor) -> Tensor:
        """Shape (size, 1)."""
        maps = self._basis.coefficients
        return (((maps @ self._moments[:, None]) * maps).sum(3) @ component_weights).T.reshape(-1, 1).clamp(min=0)


def leaves(x: Array, rows: Array, most: int) -> Iterator[Array]:
    """The rows in compact groups, by halving along the widest axis."""
    if len(rows) <= most:
        yield rows
        return
    along = x[rows, np.ptp(x[rows], axis=0).argmax()]
    for half in np.array_split(rows[along.argpartition(len(rows) // 2)], 2):
        yield from leaves(x, half, most)


def _as_tensor(matrix: sparse.csr_array, device: torch.device) -> Tensor:
    matrix.sort_indices()
    with warnings.catch_warnings(action="ignore"):  # torch says that the format is in beta
        starts, columns, values = map(torch.as_tensor, (matrix.indptr, matrix.indices, matrix.data))
        return torch.sparse_csr_tensor(starts, columns, values, matrix.shape, device=device, check_invariants=False)
