"""Learn the kernels by following the evidence, so that no validation split and no setting is needed."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from hpst_desktop.plugin import Array, Progress
from hpst_surrogate.stream.centres import axis_stretch, place_centres
from hpst_surrogate.stream.graph import Graph, Sketch, build_graph
from hpst_surrogate.stream.kernels import Basis, Expansion, Kind, channel_count, union
from hpst_surrogate.stream.posterior import Observations, Posterior, diagnose
from hpst_surrogate.stream.shaper import Shaper
from hpst_surrogate.stream.trust import neighbours_of, trust

_LEARNING_ROWS = 8000  # the evidence is taken on at most this many values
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

    def some(self, count: int, most: int) -> Tensor:
        """The indices of at most `most` out of `count`, in order."""
        return self.tensor(np.sort(self.random.choice(count, min(count, most), replace=False)))


class Learner:
    """Holds the network and the layouts of centres. `kind` may be narrowed from general to solenoidal."""

    def __init__(self, seen: Observations, kind: Kind, mean: Array, name: str, context: Context) -> None:
        self.kind, self._mean, self._name, self._context = kind, mean, name, context
        self.rows = context.some(len(seen), _LEARNING_ROWS // max(2, seen.values.shape[1]))
        self._x, self._neighbours = seen.x[self.rows], neighbours_of(seen.x[self.rows])
        self.stretch = context.tensor(axis_stretch(seen.x.cpu().numpy()))
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(context.random.integers(2**62)))
            self._shaper = Shaper(seen.x.shape[1], channel_count(kind, seen.x.shape[1])).to(context.device)
        network = [parameter for parameter in self._shaper.parameters() if parameter is not self._shaper.by_level]
        self._optimiser = torch.optim.Adam(
            [{"params": [self._shaper.by_level]}, {"params": network}], betas=(0.8, 0.95)
        )
        rough = seen.values[self.rows, :, 0][self._neighbours[:, :5]].median(1).values
        self._graphs = [self._layout(rough, None)]
        self._steps = 0

    def listen(self, sketch: Expansion) -> None:
        """Switch the network on, with features from a first fit."""
        rough = sketch(self._x).view(len(self._x), len(self._mean), -1)[:, :, :3].flatten(1)
        self._graphs = [self._layout(rough, Sketch(sketch, self._mean)) for _ in range(_LAYOUTS)]
        self._shaper.listening = True

    def train(self, seen: Observations, steps: int, *, robust: bool, settle: bool = True) -> Observations:
        """Returns the observations with the trust that they have earned, if `robust`."""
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
                found = diagnose(part, design, posterior)
                if robust:
                    values, fitted = part.values.flatten(1), found.fitted.flatten(1)
                    part = part.weighted(trust(values, fitted, found.missed, found.expected, self._neighbours))
            self._optimiser.zero_grad()
            design.backward(found.slope / len(part))
            self._optimiser.step()
            stage = f"Shaping {self._name} on {self._context.device.type}"
            progress.report(stage, step + 1, steps, float(posterior.noise.sqrt()))
        return seen.weighted(seen.weight.index_copy(0, self.rows, part.weight))

    def basis(self, size: int = 0, kind: Kind | None = None) -> Basis:
        """As many layouts together as fit within `size` functions, and at least one."""
        kind = kind or self.kind
        with torch.no_grad():
            bases = [self._shaper(graph, kind, self.stretch) for graph in self._graphs]
        return union(bases[: max(1, size // bases[0].size)]).with_affine_terms(kind)

    def _layout(self, rough: Tensor, sketch: Sketch | None) -> Graph:
        x = (self._x / self.stretch).cpu().numpy()
        count = min(self._context.centres, int(0.8 * len(x)))
        return build_graph(place_centres(x, rough.cpu().numpy(), count, self._context.random), self.stretch, sketch)
