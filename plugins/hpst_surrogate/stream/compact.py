"""The compact kernels that the levels of a residual call for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.kernels import COMPACT, COMPACT_REACH, Basis, Expansion, Kind, make_basis
from hpst_surrogate.stream.patches import Patch, leaves
from hpst_surrogate.stream.pyramid import Level

_KERNELS_IN_A_BOX = 128


@dataclass(frozen=True, eq=False)
class Compact:
    """In stretched coordinates, in groups of the given sizes. `signal` is each component's prior variance."""

    points: Array
    metric: Array
    signal: Array
    sizes: list[int]

    @classmethod
    def where_needed(cls, levels: Sequence[Level], noise: Array, least: Array, width: float) -> "Compact | None":
        """A kernel wherever a component has more than `least` energy above its noise."""
        groups = []
        for level in [*levels, *(x.lengthened() for x in levels)]:
            signal = level.signal(noise)
            for leaf in leaves(level.points, np.flatnonzero((signal > least).any(axis=1)), _KERNELS_IN_A_BOX):
                groups += [(level.points[leaf], level.metric[leaf] / width**2, signal[leaf])] if len(leaf) else []
        if not groups:
            return None
        points, metric, signal = map(np.concatenate, zip(*groups, strict=True))
        return cls(points, metric, signal, [len(group[0]) for group in groups])

    def along(self, flow: Array) -> "Compact":
        """With thin kernels turned into the flow, because the curl of a thin kernel can only point along it."""
        way = flow / np.linalg.norm(flow, axis=1, keepdims=True).clip(min=1e-300)
        along, stiffness = way[:, :, None] * way[:, None], np.linalg.eigvalsh(self.metric)
        present, across = np.sum(self.metric * along, axis=(1, 2)), np.eye(way.shape[1]) - along
        turned = across @ self.metric @ across + np.minimum(present, stiffness[:, -2])[:, None, None] * along
        return replace(self, metric=np.where((present < stiffness[:, -1] / 4)[:, None, None], turned, self.metric))

    def basis(self, kind: Kind, stretch: Tensor) -> tuple[Basis, Tensor]:
        """Also the box of each group."""
        stiffness, axes = np.linalg.eigh(self.metric)
        root = np.sqrt(np.maximum(stiffness, 1e-14 * stiffness[:, -1:]))[:, :, None]
        arrays = self.points, self.signal, root * axes.mT, COMPACT_REACH * np.linalg.norm(axes.mT / root, axis=1)
        points, signal, shapes, reach = (torch.as_tensor(x, device=stretch.device) for x in arrays)
        if kind == "solenoidal":
            amplitudes = (signal / stretch**2).sum(1, keepdim=True).sqrt()
            basis = make_basis(kind, points * stretch, shapes, amplitudes, stretch, COMPACT)
        else:  # a plain bump for each component, since the curl and gradient of a thin kernel have a preferred way
            basis = make_basis("scalar", points * stretch, shapes, signal.sqrt(), stretch, COMPACT)
            basis = replace(basis, coefficients=basis.coefficients * torch.eye(signal.shape[1]).to(signal)[..., None])
        corners = zip((points - reach).split(self.sizes), (points + reach).split(self.sizes), strict=True)
        return basis, stretch * torch.stack([torch.stack([low.amin(0), high.amax(0)]) for low, high in corners])

    def patches(self, field: Expansion, boxes: Tensor) -> list[Patch]:
        parts = zip(field.quadrics.split(self.sizes), field.coefficients.split(self.sizes), boxes, strict=True)
        return [Patch(Expansion(quadrics, coefficients, COMPACT), box) for quadrics, coefficients, box in parts]
