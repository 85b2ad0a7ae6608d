"""One training epoch at the paper's size, ours beside PyTorch Geometric's. Usage: edgeconv_epoch.py [DEVICE]"""

import statistics
import sys
import time

import psutil

from measuring import apart


def measure(reference, device):
    """Seconds for an epoch, the memory before training, and a GPU's peak. Each side has a process of its own."""
    import torch

    import hpst_desktop as hpst
    from hpst_desktop.learning.samples import Samples
    from hpst_surrogate.options import PAPER, EdgeConvOptions
    from hpst_surrogate.paper.training import Objective
    from pyg_reference import use_reference_layers

    samples = Samples.of(hpst.read_series("vortex-street"))
    objective = Objective(samples.training(samples.space()), EdgeConvOptions(**PAPER), torch.device(device))
    if reference:
        use_reference_layers(objective.network)
    optimiser = torch.optim.Adam(objective.network.parameters(), PAPER["learning_rate"])
    before, seconds = psutil.Process().memory_info().rss / 2**20, []
    for _ in range(4):
        started = time.perf_counter()
        optimiser.zero_grad()
        loss = objective()
        loss.backward()
        optimiser.step()
        loss.item()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:]), before, device == "cuda" and torch.cuda.max_memory_allocated() / 2**20


if __name__ == "__main__":
    results = {}
    for name, reference in (("HPST", False), ("MessagePassing", True)):
        _, peak, (seconds, before, on_gpu) = apart("edgeconv_epoch.measure", reference, (sys.argv[1:] or ["cpu"])[0])
        results[name] = seconds, on_gpu or peak - before
        print(f"{name:15} {results[name][0]:7.2f} s an epoch {results[name][1]:8.0f} MB", flush=True)
    (seconds, memory), (their_seconds, their_memory) = results.values()
    print(f"{their_seconds / seconds:.1f} times as fast, in {memory / their_memory:.2f} of the memory")
