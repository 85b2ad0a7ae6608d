"""EdgeConv, computed at the nodes."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn


class EdgeConv(nn.Module):
    r"""The layer of Wang et al. (2019), "Dynamic Graph CNN for Learning on Point Clouds", with displacements.

        h_i' = mean_j  W2 relu(W1 [h_i, h_j - h_i, x_j - x_i] + b1) + b2

    W1 splits into a term of node i and a term of node j, and W2 commutes with the mean. So both products are
    taken once a node, and only an add, a ReLU and a sum are left on the edges.

    Shapes: h (N, inputs), x (N, dimension), neighbours (M, k), result (M, outputs).
    """

    def __init__(self, inputs: int, outputs: int, dimension: int) -> None:
        super().__init__()
        self.first = nn.Linear(2 * inputs + dimension, outputs)
        self.second = nn.Linear(outputs, outputs)
        self._widths = [inputs, inputs, dimension]
        # Neighbours differ little, so the signal rides on h_i alone; torch's default would fade it layer by layer.
        nn.init.normal_(self.first.weight, std=(2 / inputs) ** 0.5)
        nn.init.kaiming_normal_(self.second.weight)

    def send(self, h: Tensor, x: Tensor) -> Tensor:
        """The term of node j."""
        _, on_difference, on_displacement = self.first.weight.split(self._widths, dim=1)
        return (h @ on_difference.T).addmm_(x, on_displacement.T)

    def receive(self, h: Tensor, x: Tensor, sent: Tensor, neighbours: Tensor) -> Tensor:
        on_self, on_difference, on_displacement = self.first.weight.split(self._widths, dim=1)
        own = torch.addmm(self.first.bias, h, (on_self - on_difference).T).addmm_(x, on_displacement.T, alpha=-1)
        return self.second(_MeanOfRelu.apply(own, sent, neighbours))  # type: ignore[no-untyped-call]


class _MeanOfRelu(torch.autograd.Function):
    """mean_j relu(own_i + sent_j). No edge tensor is kept: the backward pass works out the ReLU's mask again.

    It can be differentiated twice in `own`, which is what the divergence penalty needs.
    """

    @staticmethod
    def forward(ctx: Any, own: Tensor, sent: Tensor, neighbours: Tensor) -> Tensor:
        pooled = torch.empty_like(own)
        for rows, messages in _edge_sums(own, sent, neighbours):
            torch.mean(messages.relu_(), 1, out=pooled[rows])
        ctx.save_for_backward(own, sent, neighbours)
        return pooled

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor | None, None]:
        own, sent, neighbours = ctx.saved_tensors
        with torch.no_grad():
            active_share = torch.empty_like(own)
            for_sent = torch.zeros_like(sent) if ctx.needs_input_grad[1] else None
            for rows, messages in _edge_sums(own, sent, neighbours):
                torch.mean(messages.relu_().sign_(), 1, out=active_share[rows])
                if for_sent is not None:
                    masked = messages.mul_(gradient[rows, None] / neighbours.shape[1])
                    for_sent.index_add_(0, neighbours[rows].ravel(), masked.flatten(0, 1))
        return active_share.mul_(gradient), for_sent, None


def _edge_sums(own: Tensor, sent: Tensor, neighbours: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """own_i + sent_j in blocks of shape (rows, k, features), sized to stay in cache, or to fill a GPU."""
    (count, k), features = neighbours.shape, own.shape[1]
    size = max(1, (2**19 if own.is_cpu else 2**26) // (k * features))
    buffer = own.new_empty(min(size, count) * k, features)
    for start in range(0, count, size):
        rows = slice(start, start + size)
        senders = neighbours[rows].ravel()
        gathered = torch.index_select(sent, 0, senders, out=buffer[: len(senders)])
        yield rows, gathered.view(-1, k, features).add_(own[rows, None])
