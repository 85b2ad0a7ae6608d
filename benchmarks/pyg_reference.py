"""The paper's network as it is usually written, with PyTorch Geometric's `MessagePassing`.

It shares its parameters with ours, so the tests can compare outputs and gradients, and the benchmark times.
"""

import torch
from torch_geometric.nn import MessagePassing


class EdgeConvOnEdges(MessagePassing):
    def __init__(self, ours):
        super().__init__(aggr="mean")
        self.mlp = torch.nn.Sequential(ours.first, torch.nn.ReLU(), ours.second)

    def send(self, h, x):
        return h, x

    def receive(self, h, x, sent, neighbours):
        receivers = torch.arange(len(h), device=h.device).repeat_interleave(neighbours.shape[1])
        edges = torch.stack([neighbours.ravel(), receivers])
        return self.propagate(edges, h=(sent[0], h), x=(sent[1], x))

    def message(self, h_i, h_j, x_i, x_j):
        return self.mlp(torch.cat([h_i, h_j - h_i, x_j - x_i], dim=1))


def use_reference_layers(network):
    network.layers = torch.nn.ModuleList(map(EdgeConvOnEdges, network.layers))
