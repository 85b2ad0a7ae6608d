"""Tell spurious vectors from real features that the fit has not resolved."""

import math

import torch
from scipy.spatial import KDTree
from torch import Tensor

SPURIOUS_BELOW = 0.25
_TAIL = 6.0  # degrees of freedom of a sound sample's miss
_WILD_VARIANCE = 9.0  # of a spurious vector, over the field's
_UNRESOLVED = 0.3  # a real feature may be missed by this share of the fit's own variation around it


def neighbours_of(x: Tensor) -> Tensor:
    points = x.cpu().numpy()
    return torch.as_tensor(
        KDTree(points).query(points, range(2, min(12, len(x) - 1) + 2), workers=-1)[1], device=x.device
    )


def trust(values: Tensor, fitted: Tensor, missed: Tensor, expected: Tensor, neighbours: Tensor) -> Tensor:
    """Weights from 0 to 1, by a mixture of sound and wild samples whose proportion is found by EM.

    `values` and `fitted` have shape (N, c); `missed` and `expected` are mean squares for each sample.
    """
    c = values.shape[1]
    variation = torch.stack([(fitted[column] - fitted).square().mean(1) for column in neighbours[:, :8].T]).mean(0)
    variance = torch.maximum(expected, missed[neighbours].median(1).values) + _UNRESOLVED**2 * variation
    sound = math.lgamma((_TAIL + c) / 2) - math.lgamma(_TAIL / 2) - c / 2 * (_TAIL * math.pi * variance).log()
    sound -= (_TAIL + c) / 2 * torch.log1p(c * missed / (_TAIL * variance))
    # Cauchy-like, so that no vector is too wild to be taken for wild.
    wild = -c / 2 * math.log(2 * math.pi * _WILD_VARIANCE) - (c + 1) / 2 * torch.log1p(
        values.square().sum(1) / (2 * _WILD_VARIANCE)
    )
    share = 0.05
    for _ in range(20):
        is_wild = torch.sigmoid(wild - sound + math.log(share / (1 - share)))
        share = min(max(float(is_wild.mean()), 1e-4), 0.4)
    return (1 - is_wild).square()
