"""The graph network over the training points, and the queries that listen to it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor, nn

from hpst_desktop.plugin import Array
from hpst_surrogate.edgeconv import EdgeConv
from hpst_surrogate.options import EdgeConvOptions
from hpst_surrogate.paper.encoding import Encoding


class Network(nn.Module):
    """Layers, each followed by a ReLU, and a linear read-out, over the k-nearest-neighbour graph of `nodes`.

    A query receives messages from its k nearest nodes and sends none. So its prediction does not depend on
    what else is asked, and its derivative in its own position is the true gradient of the predicted field.
    """

    nodes: Tensor
    neighbours: Tensor

    def __init__(self, nodes: Array, components: int, options: EdgeConvOptions) -> None:
        super().__init__()
        self.encoding = Encoding(nodes, options.frequencies)
        widths = [self.encoding.width] + [options.hidden] * (options.layers - 1)
        self.layers: Any = nn.ModuleList(_layer(options, width, nodes.shape[1]) for width in widths)
        self.read_out = nn.Linear(options.hidden, components)

        self._spread = self.encoding.spread.numpy().astype(float)
        self._tree = KDTree(nodes / self._spread)
        self._k = min(options.k, len(nodes) - 1)
        others = self._tree.query(self._tree.data, range(2, self._k + 2), workers=-1)[1]
        self.register_buffer("nodes", torch.tensor(nodes, dtype=torch.float32), persistent=False)
        self.register_buffer("neighbours", torch.tensor(others), persistent=False)

    def forward(self) -> tuple[Tensor, list[Tensor]]:
        """The output at the nodes, and what they send in each layer."""
        h, x, sent = self.encoding(self.nodes), self.encoding.standardise(self.nodes), []
        for layer in self.layers:
            sent.append(layer.send(h, x))
            h = layer.receive(h, x, sent[-1], self.neighbours).relu_()
        return self.read_out(h), sent

    def query(self, points: Tensor, sent: Sequence[Tensor]) -> Tensor:
        places = points.detach().cpu().numpy() / self._spread
        neighbours = torch.tensor(self._tree.query(places, range(1, self._k + 1))[1], device=points.device)
        h, x = self.encoding(points), self.encoding.standardise(points)
        for layer, messages in zip(self.layers, sent, strict=True):
            h = layer.receive(h, x, messages, neighbours).relu_()
        return self.read_out(h)


def divergence(network: Network, points: Tensor, sent: Sequence[Tensor], scale: Tensor) -> Tensor:
    """Of the field `scale * output`, in as many of the points' own coordinates as `scale` has entries."""
    points = points.detach().requires_grad_()
    if isinstance(network.layers[0], EdgeConv):
        sent = [messages.detach() for messages in sent]  # they only switch ReLUs, so no slope varies with them
    output = network.query(points, sent)
    slopes = [torch.autograd.grad(output[:, i].sum(), points, create_graph=True)[0][:, i] for i in range(len(scale))]
    return torch.stack(slopes, dim=1) @ scale


def cache_friendly_order(points: Array) -> Array:
    """An order in which neighbours in space are neighbours in memory."""
    return np.asarray(KDTree(points).indices)


def _layer(options: EdgeConvOptions, inputs: int, dimension: int) -> nn.Module:
    if options.conv == "edgeconv":
        return EdgeConv(inputs, options.hidden, dimension)
    from hpst_surrogate.paper.geometric_layers import GeometricLayer  # importing PyG takes seconds

    return GeometricLayer(options.conv, inputs, options.hidden, dimension)
