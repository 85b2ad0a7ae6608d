"""Train `edgeconv`: squared error plus a divergence penalty, as in equation 1 of the paper."""

import numpy as np
import torch
from torch import Tensor

from hpst_desktop.plugin import Array, InputError, Progress, Training
from hpst_surrogate.devices import choose_device
from hpst_surrogate.options import EdgeConvOptions
from hpst_surrogate.paper.network import Network, cache_friendly_order, divergence


class Objective:
    """The loss of a network on standardised velocity.

    The divergence is the physical one, over the samples' mean slope. That makes the weight mean the same
    whatever the units, and however thin the boundary layers are.
    """

    def __init__(self, training: Training, options: EdgeConvOptions, device: torch.device) -> None:
        order = cache_friendly_order(training.inputs)
        self.nodes, velocity = training.inputs[order], training.velocity[order]
        self.mean, self.spread = velocity.mean(axis=0), velocity.std(axis=0)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(options.seed)
            self.network = Network(self.nodes, velocity.shape[1], options)
        slope = _mean_slope(self.nodes, velocity, self.network.neighbours[:, -1].numpy())
        self.network.to(device)
        target = (velocity - self.mean) / np.where(self.spread > 0, self.spread, 1)
        self.target = torch.tensor(target, dtype=torch.float32, device=device)
        self.scale = torch.tensor(self.spread[: training.dimension] / slope, dtype=torch.float32, device=device)
        self._options, self._random = options, np.random.default_rng(options.seed)

    def __call__(self) -> Tensor:
        output, sent = self.network()
        loss = (output - self.target).square().sum(dim=1).mean()
        if not self._options.divergence_weight:
            return loss
        penalty = divergence(self.network, self.draw_points(), sent, self.scale).abs().mean()
        return loss + self._options.divergence_weight * penalty

    def draw_points(self) -> Tensor:
        count = min(self._options.divergence_points, len(self.nodes))
        return self.network.nodes[np.sort(self._random.choice(len(self.nodes), count, replace=False))]


def fit(training: Training, options: EdgeConvOptions, progress: Progress) -> dict[str, Array]:
    """The weights of the epoch with the lowest loss, with the nodes and the velocity's scaling."""
    device = choose_device(options.device)
    objective = Objective(training, options, device)
    network = objective.network
    optimiser = torch.optim.Adam(network.parameters(), options.learning_rate, fused=True)
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(
        optimiser, factor=options.plateau_factor, patience=options.plateau_patience
    )
    lowest, best = np.inf, {}
    for epoch in range(options.epochs):
        optimiser.zero_grad()
        loss = objective()
        value = loss.item()
        if not np.isfinite(value):
            raise InputError(f"training diverged in epoch {epoch + 1}; lower --learning-rate")
        if value < lowest:
            lowest, best = value, {name: tensor.clone() for name, tensor in network.state_dict().items()}
        progress.report(f"Training on {device.type}", epoch + 1, options.epochs, value)
        if progress.cancelled:
            break
        loss.backward()
        optimiser.step()
        scheduler.step(value)
    weights = {f"network.{name}": tensor.cpu().numpy() for name, tensor in best.items()}
    return {"nodes": objective.nodes, "mean": objective.mean, "spread": objective.spread, **weights}


def _mean_slope(nodes: Array, velocity: Array, partners: Array) -> float:
    distance = np.linalg.norm(nodes[partners] - nodes, axis=1)
    change = np.linalg.norm(velocity[partners] - velocity, axis=1)
    return float(np.mean(change / np.where(distance > 0, distance, np.inf))) or 1.0
