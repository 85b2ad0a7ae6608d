"""Basis functions, and the fields that are weighted sums of them.

With X = [x, 1], kernel j has the envelope e_j = max(X' Q_j X, 0) ** power, and each of its channels is the
function e_j C_j X. The curl of a radial stream function has this form, and so have a gradient and a plain bump.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor

Kind = Literal["solenoidal", "general", "scalar"]

# Both envelopes start out as exp(-r² / 2). The first has a long tail, and the second ends at r = COMPACT_REACH.
BROAD, COMPACT = -4, 4
COMPACT_REACH = (2 * COMPACT) ** 0.5
_AFFINE_AMPLITUDE = 3.0


@dataclass(frozen=True, eq=False)
class Expansion:
    """A field with any number of outputs. Shapes: quadrics (M, d + 1, d + 1), coefficients (M, outputs, d + 1)."""

    quadrics: Tensor
    coefficients: Tensor
    power: int

    def __call__(self, x: Tensor) -> Tensor:
        """Shape (N, outputs)."""
        flat = self.coefficients.flatten(1)
        return torch.cat([applied(envelopes(self.quadrics, X, self.power) @ flat, X) for X in self._blocks(x)])

    def jet(self, x: Tensor) -> Tensor:
        """The gradient, then the value, of each output. Shape (N, outputs, d + 1)."""
        d = x.shape[1]
        chain = 2 * self.power * torch.einsum("moa,mkb->mokab", self.coefficients, self.quadrics[:, :d]).flatten(1)
        flat, blocks = self.coefficients.flatten(1), []
        for X in self._blocks(x):
            base = _base(self.quadrics, X)
            envelope = _envelope(base.clone(), self.power)
            maps = (envelope @ flat).view(len(X), -1, d + 1)
            through = applied(envelope.div_(base.clamp_(min=1e-30)) @ chain, squared(X)).view(len(X), -1, d)
            blocks.append(torch.cat([maps[..., :d] + through, applied(maps, X)[..., None]], 2))
        return torch.cat(blocks)

    def gradient(self, x: Tensor) -> Tensor:
        """Shape (N, outputs, d)."""
        return self.jet(x)[..., :-1]

    def _blocks(self, x: Tensor) -> Sequence[Tensor]:
        return homogeneous(x).split(max(1, (2**19 if x.is_cpu else 2**26) // len(self.quadrics)))


@dataclass(frozen=True, eq=False)
class Basis:
    """Prior amplitudes are included, so weights are N(0, 1). Coefficients have shape (M, channels, c, d + 1)."""

    quadrics: Tensor
    coefficients: Tensor
    power: int

    @property
    def size(self) -> int:
        return self.coefficients.shape[0] * self.coefficients.shape[1]

    def design(self, x: Tensor, dtype: torch.dtype = torch.float64) -> Tensor:
        """Shape (N c, size). The quadratic form needs double precision, whatever the result's is."""
        X, (count, channels, components, _) = homogeneous(x), self.coefficients.shape
        envelope = _envelope(_base(self.quadrics, X).to(dtype), self.power)
        linear = X.to(dtype) @ self.coefficients.to(dtype).permute(3, 2, 1, 0).flatten(1)
        return (linear.view(len(x), components, channels, count) * envelope[:, None, None]).view(-1, self.size)

    def weighted(self, weights: Tensor) -> Expansion:
        """For weights of shape (size, K), the field with c K outputs."""
        by_channel = weights.reshape(self.coefficients.shape[1], len(self.quadrics), -1)
        return Expansion(
            self.quadrics, torch.einsum("mhca,hmk->mcka", self.coefficients, by_channel).flatten(1, 2), self.power
        )

    def with_affine_terms(self, kind: Kind) -> "Basis":
        """Add the constant and linear fields, as kernels whose envelope is 1."""
        _, channels, components, width = self.coefficients.shape
        terms = torch.eye(components * width).view(-1, components, width).to(self.coefficients)
        if kind == "solenoidal":
            stretch = torch.eye(components, width).to(terms)
            terms = terms - (terms * stretch).sum((1, 2), keepdim=True) * stretch / components
        extra = terms.new_zeros(len(terms), channels, components, width)
        extra[:, 0] = _AFFINE_AMPLITUDE * terms
        flat = terms.new_zeros(len(terms), width, width)
        flat[:, -1, -1] = 1
        return replace(
            self, quadrics=torch.cat([self.quadrics, flat]), coefficients=torch.cat([self.coefficients, extra])
        )


def channel_count(kind: Kind, dimension: int) -> int:
    return 1 if kind == "scalar" else 2 * dimension - 3 + (kind == "general")


def make_basis(kind: Kind, centres: Tensor, shapes: Tensor, amplitudes: Tensor, stretch: Tensor, power: int) -> Basis:
    """Kernels of r = |L (x - c) / stretch|, with `shapes` L (M, d, d) and `amplitudes` (M, channels).

    Channels are the curls of a potential (one in 2D, three in 3D), then for `general` its gradient.
    """
    count, d = centres.shape
    shift = torch.cat([torch.eye(d).to(centres).expand(count, d, d), -centres[:, :, None]], 2) / stretch[:, None]
    offset = shapes @ shift  # (M, d, d + 1): maps X to L (x - c) / stretch
    unit = torch.eye(d + 1).to(centres)[-1]
    quadrics = unit.outer(unit) - offset.mT @ offset / (2 * power)
    if kind == "scalar":
        return Basis(quadrics, amplitudes[:, :, None, None] * unit, power)
    normalised = shapes / shapes.square().sum((1, 2), keepdim=True).sqrt()
    slope = (normalised.mT @ offset)[:, None]  # the potential's gradient, less its envelope
    if d == 2:
        curls = torch.stack([slope[:, :, 1], -slope[:, :, 0]], 2)
    else:
        curls = torch.linalg.cross(slope.expand(-1, 3, -1, -1), normalised[..., None].expand(-1, -1, -1, 4), dim=2)
    # Stretching the components along with the axes keeps a field divergence-free.
    channels = [curls * stretch[:, None], slope] if kind == "general" else [curls * stretch[:, None]]
    return Basis(quadrics, torch.cat(channels, 1) * amplitudes[:, :, None, None], power)


def union(bases: Sequence[Basis]) -> Basis:
    """The basis whose prior covariance is the mean of theirs."""
    coefficients = torch.cat([basis.coefficients for basis in bases]) / len(bases) ** 0.5
    return Basis(torch.cat([basis.quadrics for basis in bases]), coefficients, bases[0].power)


def envelopes(quadrics: Tensor, X: Tensor, power: int) -> Tensor:
    """Shape (N, M)."""
    return _envelope(_base(quadrics, X), power)


def homogeneous(x: Tensor) -> Tensor:
    return torch.nn.functional.pad(x, (0, 1), value=1)


def squared(X: Tensor) -> Tensor:
    return (X[:, :, None] * X[:, None]).flatten(1)


def _base(quadrics: Tensor, X: Tensor) -> Tensor:
    return squared(X) @ quadrics.flatten(1).T


def _envelope(base: Tensor, power: int) -> Tensor:
    """By squaring, which is several times as fast as `pow`. It overwrites `base` unless autograd needs that."""
    if base.requires_grad:
        return base.reciprocal().square().square()  # only broad kernels are trained
    return base.reciprocal_().square_().square_() if power == BROAD else base.relu_().pow_(power)


def applied(maps: Tensor, X: Tensor) -> Tensor:
    return (maps.view(len(X), -1, X.shape[1]) * X[:, None]).sum(2)
