"""`design-gnn` and `mlp` as the host sees them: `fit` and `restore`."""

import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor

from hpst_desktop.plugin import Array, Case, Checkpoint, DesignPredictor, Progress, Shape
from hpst_surrogate.design.batches import Batches, as_tensor, case_arrays
from hpst_surrogate.design.geometry import Geometry, describe
from hpst_surrogate.design.mirror import mirror_axis, with_images
from hpst_surrogate.design.network import Batch, DesignNetwork
from hpst_surrogate.design.soap import Soap
from hpst_surrogate.devices import choose_device
from hpst_surrogate.options import DesignOptions

_WARM_UP = 0.02  # of the steps
_SAVING_SECONDS = 20
_REPORTS = 200
_BLOCK = 8192  # samples that are predicted at a time


def fit(cases: Sequence[Case], options: DesignOptions, progress: Progress, checkpoint: Checkpoint) -> dict[str, Array]:
    device = choose_device(options.device, double_precision=True)
    with tempfile.TemporaryFile(prefix="hpst-samples-") as file:
        batches = Batches(_described(cases, options, progress), file, device)
        network = _network(batches.sizes, options).to(device)
        network.mean.copy_(as_tensor(batches.mean, device))
        network.spread.copy_(as_tensor(batches.spread, device))
        network.read_out.bias.data.copy_(batches.draw(options.batch, np.random.default_rng(0))[1].mean((0, 1)))
        _train(network, batches, options, progress, checkpoint)
    return _arrays("weights.", network.state_dict()) | {"sizes": np.array(batches.sizes)}


def restore(arrays: Mapping[str, Array], options: DesignOptions) -> DesignPredictor:
    """On the CPU, so that a model gives the same values wherever it was fitted."""
    network, cpu = _network(tuple(arrays["sizes"].tolist()), options), torch.device("cpu")
    network.load_state_dict(_tensors("weights.", arrays))
    described = lru_cache(maxsize=1)(partial(describe, cells=options.graph))  # parameters alone may change

    @torch.no_grad()
    def predict(shape: Shape, parameters: Array) -> Array:
        geometry = described(shape)
        rest = [as_tensor(x[None], cpu) for x in case_arrays(geometry, np.append(parameters, 0))]  # and no image
        blocks = as_tensor(geometry.samples[None].copy(), cpu).split(_BLOCK, dim=1)
        return torch.cat([network(Batch(block, *rest))[0] for block in blocks]).numpy()

    return predict


def _described(cases: Sequence[Case], options: DesignOptions, progress: Progress) -> Iterator[tuple[Case, Geometry]]:
    axis = mirror_axis(cases) if options.mirror else None
    for done, case in enumerate(with_images(cases, axis)):
        progress.check()
        progress.report("Describing the shapes", done + 1, len(cases) * (1 if axis is None else 2))
        yield case, describe(case.shape, cells=options.graph)


def _train(
    network: DesignNetwork, batches: Batches, options: DesignOptions, progress: Progress, checkpoint: Checkpoint
) -> None:
    """Each step's batch follows from its number, so a resumed fit ends as an unbroken one would."""
    optimiser, first, saved = Soap(network.parameters(), options.weight_decay), 0, time.monotonic()
    if checkpoint.arrays:
        network.load_state_dict(_tensors("weights.", checkpoint.arrays))
        optimiser.load(_tensors("optimiser.", checkpoint.arrays))
        first = int(checkpoint.arrays["done"])
    for step in range(first, options.steps):
        batch, values, weights = batches.draw(options.batch, np.random.default_rng([options.seed, step]))
        loss = ((network(batch) - values) * weights).square().mean().sqrt()
        loss.backward()
        warming = (step + 1) / (_WARM_UP * options.steps + 1)
        optimiser.step(step, options.learning_rate * min(warming, 1 - step / options.steps))
        if (step + 1) % max(1, options.steps // _REPORTS) == 0:
            progress.report(f"Training on {values.device.type}", step + 1, options.steps, loss.item())
        if progress.cancelled or time.monotonic() > saved + _SAVING_SECONDS:
            state = _arrays("weights.", network.state_dict()) | _arrays("optimiser.", optimiser.state)
            checkpoint.save(state | {"done": np.array(step + 1)})
            saved = time.monotonic()
        if progress.cancelled:
            break


def _network(sizes: tuple[int, ...], options: DesignOptions) -> DesignNetwork:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(options.seed)
        return DesignNetwork(sizes, options.hidden, options.layers, graph=options.graph)


def _arrays(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Array]:
    return {prefix + name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def _tensors(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): torch.tensor(x) for name, x in arrays.items() if name.startswith(prefix)}
