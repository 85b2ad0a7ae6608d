"""PyTorch Geometric's layers, fitted to our send and receive steps."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv


class GeometricLayer(nn.Module):
    """`gcn`: Kipf and Welling (2017), the mean of W h over a node and its neighbours.
    `gat`: Velickovic et al. (2018), the same with weights from attention, which also sees the displacements.

    Shapes: h (N, inputs), x (N, dimension), neighbours (M, k), result (M, outputs).
    """

    def __init__(self, kind: str, inputs: int, outputs: int, dimension: int) -> None:
        super().__init__()
        self._attends, self._widths = kind == "gat", [inputs, dimension]
        if self._attends:
            self.conv = GATConv(inputs, outputs, edge_dim=dimension, add_self_loops=False)
        else:
            self.conv = GCNConv(inputs, outputs, normalize=False)

    def send(self, h: Tensor, x: Tensor) -> Tensor:
        return torch.cat([h, x], dim=1)

    def receive(self, h: Tensor, x: Tensor, sent: Tensor, neighbours: Tensor) -> Tensor:
        # Receivers come first, as nodes of their own, so that none of them sends to another.
        used, senders = neighbours.unique(return_inverse=True)
        features, places = torch.cat([self.send(h, x), sent[used]]).split(self._widths, dim=1)
        receivers = torch.arange(len(h), device=h.device)[:, None]
        sources = torch.cat([receivers, senders + len(h)], dim=1)
        edges = torch.stack([sources.ravel(), receivers.expand_as(sources).ravel()])
        if self._attends:
            return self.conv(features, edges, places[edges[0]] - places[edges[1]])[: len(h)]
        return self.conv(features, edges)[: len(h)] / sources.shape[1]
