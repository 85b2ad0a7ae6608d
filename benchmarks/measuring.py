"""What the benchmarks share."""

import resource
import statistics
import sys
import time


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def median_seconds(contenders, rounds=7):
    """Each function's median time. They take turns, so that a drifting machine affects all alike."""
    seconds = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, function in contenders.items():
            started = time.perf_counter()
            function()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}
