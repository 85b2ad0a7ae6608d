"""Weigh samples: tell spurious vectors from real features, and find where the noise is higher."""

import math
from dataclasses import replace

import torch
from scipy.spatial import KDTree
from torch import Tensor

from hpst_surrogate.stream.posterior import Diagnosis, Observations

SPURIOUS_BELOW = 0.25
_TAIL = 6.0  # degrees of freedom of a sound sample's miss
_WILD_VARIANCE = 9.0  # of a spurious vector, over the field's
_UNRESOLVED = 0.3  # a real feature may be missed by this share of the fit's own variation around it


def neighbours_of(x: Tensor) -> Tensor:
    points = x.cpu().numpy()
    ranks = range(2, min(12, len(x) - 1) + 2)
    return torch.as_tensor(KDTree(points).query(points, ranks, workers=-1)[1], device=x.device)


def weighed(seen: Observations, found: Diagnosis, neighbours: Tensor) -> Observations:
    """With spurious samples weighed down to nothing."""
    trust = _trust(seen.values.flatten(1), found, neighbours)
    return replace(seen, trust=trust, weight=trust)


def evened(seen: Observations, found: Diagnosis, neighbours: Tensor) -> Observations:
    """With less weight where the neighbours are missed by over twice the usual."""
    local = (seen.trust * found.missed)[neighbours[:, :8]].mean(1) + 1e-12
    return replace(seen, weight=seen.trust * (2 * local.median() / local).clamp(max=1))


def _trust(values: Tensor, found: Diagnosis, neighbours: Tensor) -> Tensor:
    """From 0 to 1, by a mixture of sound and wild samples whose proportion is found by EM."""
    c, fitted, missed = values.shape[1], found.fitted.flatten(1), found.missed
    variation = torch.stack([(fitted[column] - fitted).square().mean(1) for column in neighbours[:, :8].T]).mean(0)
    variance = torch.maximum(found.expected, missed[neighbours].median(1).values) + _UNRESOLVED**2 * variation
    sound = math.lgamma((_TAIL + c) / 2) - math.lgamma(_TAIL / 2) - c / 2 * (_TAIL * math.pi * variance).log()
    sound -= (_TAIL + c) / 2 * torch.log1p(c * missed / (_TAIL * variance))
    # Heavy-tailed, so that no vector is too wild to be taken for wild.
    size = values.square().sum(1) / (2 * _WILD_VARIANCE)
    wild = -c / 2 * math.log(2 * math.pi * _WILD_VARIANCE) - (c + 1) / 2 * torch.log1p(size)
    share = 0.05
    for _ in range(20):
        is_wild = torch.sigmoid(wild - sound + math.log(share / (1 - share)))
        share = min(max(float(is_wild.mean()), 1e-4), 0.4)
    return (1 - is_wild).square()
