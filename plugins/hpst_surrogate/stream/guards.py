"""Weak observations between the samples. Without them, a fit to the rows of a mesh can swing wildly in between."""

import torch
from scipy.spatial import KDTree
from torch import Tensor

from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.posterior import Observations

_MOST_GUARDS = 3000
_FARTHEST = 48  # neighbours; enough to reach the next row of a stretched mesh
_STRENGTH = 0.2  # of a sample's weight


def guarded(seen: Observations, noise: Tensor, context: Context) -> Observations:
    """With values interpolated between nearby samples added, each as uncertain as the field varies around it."""
    first, points = context.some(len(seen), min(_MOST_GUARDS, len(seen) // 2)), seen.x.cpu().numpy()
    ranks = range(1, min(_FARTHEST, len(seen)) + 1)
    around = context.tensor(KDTree(points).query(points[first.cpu().numpy()], ranks, workers=-1)[1])
    second = around.gather(1, context.tensor(context.random.integers(len(ranks), size=(len(first), 1))))[:, 0]
    share = context.tensor(context.random.uniform(0.2, 0.8, (len(first), 1)))
    x = torch.lerp(seen.x[first], seen.x[second], share)
    values = torch.lerp(seen.values[first], seen.values[second], share[:, :, None])
    variation = (seen.values[around] - values[:, None]).square().mean((2, 3)).amax(1)
    weight = _STRENGTH * seen.trust[first] * seen.trust[second] * noise / (noise + variation)
    return Observations(*map(torch.cat, zip(vars(seen).values(), (x, values, weight, 0 * weight), strict=True)))
