"""What a node knows at first: its standardised coordinates, and waves of them."""

import numpy as np
import torch
from torch import Tensor, nn

from hpst_desktop.plugin import Array

_KNOTS = 33


class Encoding(nn.Module):
    """[x, sin(pi f q), cos(pi f q)] for f = 1..frequencies, where q is each coordinate's quantile.

    Waves let a small network learn fine detail. Taking them of the quantile makes them short where a mesh is
    fine, which is where the detail is.
    """

    knots: Tensor
    mean: Tensor
    spread: Tensor

    def __init__(self, inputs: Array, frequencies: int) -> None:
        super().__init__()
        levels = np.linspace(0, 1, _KNOTS)[:, None]
        spread = np.where(inputs.std(axis=0) > 1e-9, inputs.std(axis=0), 1)
        even = inputs.min(axis=0) + levels * np.maximum(np.ptp(inputs, axis=0), spread)
        # A little of the even spacing keeps the knots apart where many samples share a coordinate.
        knots = 0.99 * np.quantile(inputs, levels[:, 0], axis=0) + 0.01 * even
        for name, values in {"knots": knots.T.copy(), "mean": inputs.mean(axis=0), "spread": spread}.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32))
        self.frequencies, self.width = frequencies, inputs.shape[1] * (1 + 2 * frequencies)

    def standardise(self, inputs: Tensor) -> Tensor:
        return (inputs - self.mean) / self.spread

    def forward(self, inputs: Tensor) -> Tensor:
        columns = inputs.T.contiguous()
        above = torch.searchsorted(self.knots, columns.detach()).clamp(1, _KNOTS - 1)
        low, high = self.knots.gather(1, above - 1), self.knots.gather(1, above)
        quantile = ((above - 1 + (columns - low) / (high - low)) / (_KNOTS - 1)).T
        waves = torch.arange(1, self.frequencies + 1, dtype=inputs.dtype, device=inputs.device)
        phase = (torch.pi * quantile[:, :, None] * waves).flatten(1)
        return torch.cat([self.standardise(inputs), phase.sin(), phase.cos()], dim=1)
