"""The network: messages among the body's faces, then from them to each sample."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import silu
from torch_geometric.nn import PointNetConv

_NODE_FEATURES, _MESSAGE_FEATURES, _ROUNDS = 16, 8, 2
_RANGES = (0.35, 1.0, 3.0)  # of the messages to the samples, in the body's radii


class Batch(NamedTuple):
    """For B cases, the fields of their `Geometry` with n samples each, and their parameters."""

    samples: Tensor
    nodes: Tensor
    neighbours: Tensor
    body: Tensor
    parameters: Tensor


class BoundaryGraph(nn.Module):
    """PointNet layers (Qi et al., 2017) over the nodes j give features h_j. Then at each range s, sample i gets

        m_i = sum_j a_j k_ij [h_j, 1] / sqrt(sum_j a_j k_ij + 1/20),   k_ij = (1 + |x_i - x_j|² / s²)⁻²

    With the areas a_j this is a surface integral, so it does not depend on how finely the body is meshed.
    Result shape: (B, n, `width`).
    """

    width = len(_RANGES) * _MESSAGE_FEATURES

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.encode = nn.Linear(2 * dimension, _NODE_FEATURES)
        self.layers = nn.ModuleList(
            PointNetConv(
                nn.Sequential(nn.Linear(_NODE_FEATURES + dimension, _NODE_FEATURES), nn.SiLU()),
                nn.Linear(_NODE_FEATURES, _NODE_FEATURES),
                add_self_loops=False,
                aggr="mean",
            )
            for _ in range(_ROUNDS)
        )
        self.send = nn.Linear(_NODE_FEATURES, self.width)

    def forward(self, batch: Batch) -> Tensor:
        (cases, count, k), d = batch.neighbours.shape, batch.body.shape[1] - 1
        centroid, radius = batch.body[:, None, :d], batch.body[:, None, d:]
        x, places = ((y[..., :d] - centroid) / radius for y in (batch.samples, batch.nodes))
        receivers = torch.arange(cases * count, device=x.device).view(cases, count, 1)
        edges = torch.stack([batch.neighbours + receivers[:, :1], receivers.expand(-1, -1, k)]).flatten(1)
        h = self.encode(torch.cat([places, batch.nodes[..., d:-1]], 2)).flatten(0, 1)
        for layer in self.layers:
            h = h + layer(h, places.flatten(0, 1), edges)
        squares, messages = torch.cdist(x, places).square_(), []
        for reach, sent in zip(_RANGES, self.send(h).view(cases, count, -1).chunk(len(_RANGES), 2), strict=True):
            weights = (1 + squares / reach**2).square_().reciprocal_().mul_(batch.nodes[:, None, :, -1])
            messages.append(weights @ sent * (weights.sum(2, keepdim=True) + 0.05).rsqrt())
        return torch.cat(messages, 2)


class DesignNetwork(nn.Module):
    """A perceptron at each sample, on its features, the parameters, and with `graph` the boundary's messages."""

    def __init__(self, sizes: tuple[int, ...], hidden: int, layers: int, *, graph: bool) -> None:
        """`sizes` are the dimension and the numbers of sample features, parameters and outputs."""
        super().__init__()
        dimension, features, parameters, outputs = sizes
        self.graph = BoundaryGraph(dimension) if graph else None
        widths = [features + parameters + graph * BoundaryGraph.width] + [hidden] * layers
        self.layers = nn.ModuleList(map(nn.Linear, widths, widths[1:]))
        self.read_out = nn.Linear(hidden, outputs)
        self.mean, self.spread = nn.Buffer(torch.zeros(features)), nn.Buffer(torch.ones(features))

    def forward(self, batch: Batch) -> Tensor:
        """Shape (B, n, outputs)."""
        parameters = batch.parameters[:, None].expand(-1, batch.samples.shape[1], -1)
        messages = [self.graph(batch)] if self.graph else []
        h = torch.cat([(batch.samples - self.mean) / self.spread, parameters, *messages], 2)
        for layer in self.layers:
            h = silu(layer(h))
        return self.read_out(h)
