"""Learn the kernels by following the evidence, so that no validation split and no setting is needed."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hpst_desktop.plugin import Array, Progress
from hpst_surrogate.stream.centres import axis_stretch, place_centres
from hpst_surrogate.stream.graph import Graph, Sketch, build_graph
from hpst_surrogate.stream.kernels import Basis, Expansion, Kind, channel_count, union
from hpst_surrogate.stream.posterior import Observations, Posterior, diagnose
from hpst_surrogate.stream.shaper import Shaper
from hpst_surrogate.stream.weighing import neighbours_of, weighed

_LEARNING_ROWS = 8000  # the evidence is taken on at most this many values
_LEAST_DEMAND = 0.05  # of the mean bending, so that quiet regions keep some centres
_LAYOUTS = 10  # each step takes another layout of centres, which keeps the network from learning one by heart


@dataclass(frozen=True, eq=False)
class Context:
    """What every part of one fit shares."""

    random: np.random.Generator
    device: torch.device
    progress: Progress
    centres: int

    def tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def generator(self) -> torch.Generator:
        return torch.Generator().manual_seed(int(self.random.integers(2**62)))

    def some(self, count: int, most: int) -> Tensor:
        """The indices of at most `most` out of `count`, in order."""
        return self.tensor(np.sort(self.random.choice(count, min(count, most), replace=False)))


class Learner:
    """Holds the network and the layouts of centres. `kind` changes as the data decides on divergence."""

    def __init__(self, seen: Observations, kind: Kind, mean: Array, name: str, context: Context) -> None:
        self.kind, self._mean, self._name, self._context = kind, mean, name, context
        self.rows = context.some(len(seen), _LEARNING_ROWS // max(2, seen.values.shape[1]))
        self._x, self._neighbours = seen.x[self.rows], neighbours_of(seen.x[self.rows])
        self.stretch = context.tensor(axis_stretch(seen.x.cpu().numpy()))
        with torch.random.fork_rng(devices=[]):
            torch.set_rng_state(context.generator().get_state())
            self._shaper = Shaper(seen.x.shape[1], channel_count(kind, seen.x.shape[1])).to(context.device)
        network = [parameter for parameter in self._shaper.parameters() if parameter is not self._shaper.by_level]
        groups = [{"params": [self._shaper.by_level]}, {"params": network}]
        self._optimiser = torch.optim.Adam(groups, betas=(0.8, 0.95))
        rough = seen.values[self.rows, :, 0][self._neighbours[:, :5]].median(1).values
        self._graphs = [self._layout(rough, None, None)]
        self._steps = 0

    def listen(self, sketch: Expansion) -> None:
        """Switch the network on, with features from a first fit, and move the centres to where that bends."""
        rough = sketch(self._x).view(len(self._x), len(self._mean), -1)[:, :, :3].flatten(1)
        demand = _bending(sketch, self._x, self.stretch, self._neighbours).cpu().numpy() + _LEAST_DEMAND
        self._graphs = [self._layout(rough, Sketch(sketch, self._mean), demand) for _ in range(_LAYOUTS)]
        self._shaper.listening = True

    def train(self, seen: Observations, steps: int, *, reject: bool = False, settle: bool = True) -> Observations:
        """Returns the observations weighed anew, if spurious ones are to be rejected."""
        part, progress = seen.rows(self.rows), self._context.progress
        rates = (0.12, 0.02) if self._shaper.listening else (0.25, 0.0)
        for step in range(steps):
            if progress.cancelled:
                break
            for group, rate in zip(self._optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * (min(1, 2.5 * (1 - step / steps)) if settle else 1)
            self._steps += 1
            graph = self._graphs[self._steps % len(self._graphs)]
            basis = self._shaper(graph, self.kind, self.stretch).with_affine_terms(self.kind)
            design = basis.design(part.x, torch.float32)
            with torch.no_grad():
                posterior = Posterior(part, basis, design)
                found, slope = diagnose(part, design, posterior)
                if reject:
                    part = weighed(part, found, self._neighbours)
            self._optimiser.zero_grad()
            design.backward(slope / len(part))
            torch.nn.utils.clip_grad_norm_(self._shaper.parameters(), 1.0)  # one spike would stall Adam for good
            self._optimiser.step()
            stage = f"Shaping {self._name} on {self._context.device.type}"
            progress.report(stage, step + 1, steps, float(posterior.noise.sqrt()))
        weight, trust = (
            seen.weight.index_copy(0, self.rows, part.weight),
            seen.trust.index_copy(0, self.rows, part.trust),
        )
        return replace(seen, weight=weight, trust=trust)

    def basis(self, size: int = 0, kind: Kind | None = None) -> Basis:
        """As many layouts together as fit within `size` functions, and at least one."""
        kind = kind or self.kind
        count, dimension = self._graphs[0].points.shape
        graphs = self._graphs[: max(1, size // (count * channel_count(kind, dimension)))]
        with torch.no_grad():
            return union([self._shaper(graph, kind, self.stretch) for graph in graphs]).with_affine_terms(kind)

    def _layout(self, rough: Tensor, sketch: Sketch | None, demand: Array | None) -> Graph:
        x = (self._x / self.stretch).cpu().numpy()
        count = min(self._context.centres * (3 if x.shape[1] == 3 else 5) // 5, int(0.8 * len(x)))
        centres = place_centres(x, rough.cpu().numpy(), count, self._context.random, demand=demand)
        return build_graph(centres, self.stretch, sketch)


def _bending(field: Expansion, x: Tensor, stretch: Tensor, neighbours: Tensor) -> Tensor:
    """How far the field departs from a plane among each place's neighbours, over the mean of that."""
    slopes, x = (field.gradient(x) * stretch).flatten(1), x / stretch
    turn, way = ((y[neighbours] - y[:, None]).norm(dim=2).mean(1) for y in (slopes, x))
    bending = (turn * way)[neighbours].mean(1)
    return bending / bending.mean().clamp(min=1e-300)
