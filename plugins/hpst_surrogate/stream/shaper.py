"""The graph network that gives each kernel its shape and prior amplitude."""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from hpst_surrogate.edgeconv import EdgeConv
from hpst_surrogate.stream.centres import LEVELS
from hpst_surrogate.stream.graph import DIRECTIONS, FEATURES, Graph
from hpst_surrogate.stream.kernels import BROAD, Basis, Kind, channel_count, make_basis

_HIDDEN = 32
_LOG_ASPECT, _LOG_FINEST = 5.0, 13.0  # beyond these, rounding would spoil the quadratic forms


class Shaper(nn.Module):
    """Two EdgeConv layers over the centres. For each they put out

        s, g_1..g_5, a_1..a_channels,  so that  L = exp((log_size + s / 2) I + sum_i g_i direction_i)

    and the amplitudes are exp(a). `by_level` is added, and is all there is while `listening` is off.
    """

    def __init__(self, dimension: int, channels: int) -> None:
        super().__init__()
        outputs = 1 + DIRECTIONS + channels
        self.layers = nn.ModuleList(EdgeConv(width, _HIDDEN, dimension) for width in (FEATURES, _HIDDEN))
        self.read_out = nn.Linear(_HIDDEN + FEATURES, outputs, bias=False)
        self.by_level = nn.Parameter(torch.zeros(LEVELS, outputs))
        self.listening = False
        with torch.no_grad():
            self.read_out.weight.zero_()
            for name, parameter in self.layers.named_parameters():
                parameter.mul_(0.4 if name.endswith("first.weight") else 1)
            self.by_level[:, 1] = 0.5
            self.by_level[:, 1 + DIRECTIONS :] = torch.linspace(-2, -0.5, LEVELS)[:, None]

    def forward(self, graph: Graph, kind: Kind, stretch: Tensor) -> Basis:
        outputs, dimension = self.by_level[graph.level], graph.points.shape[1]
        if self.listening:
            h, x = graph.features, graph.points.float()
            for layer in self.layers:
                assert isinstance(layer, EdgeConv)
                h = silu(layer.receive(h, x, layer.send(h, x), graph.neighbours))
            outputs = outputs + self.read_out(torch.cat([h, graph.features], 1)) / 2
        size, gains, amplitudes = outputs.double().clamp(-12, 6).tensor_split([1, 1 + DIRECTIONS], dim=1)
        aspect = torch.einsum("mi,miab->mab", gains, graph.directions)
        extent = (aspect.square().sum((1, 2), keepdim=True) + 1e-12).sqrt()
        held = extent.clamp(max=_LOG_ASPECT)
        isotropic = torch.minimum((graph.log_size + size[:, 0] / 2)[:, None, None], _LOG_FINEST - held)
        shapes = torch.matrix_exp(isotropic * torch.eye(dimension).to(size) + aspect * held / extent)
        amplitudes = amplitudes[:, : channel_count(kind, dimension)].exp()
        return make_basis(kind, graph.points * stretch, shapes, amplitudes, stretch, BROAD)
