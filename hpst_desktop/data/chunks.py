"""Work on many samples in pieces that fit the processor's cache, on all cores."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def in_chunks(work: Callable[[slice], T], count: int, size: int = 32_768) -> list[T]:
    """The results of the work on consecutive slices of `range(count)`."""
    chunks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    if len(chunks) < 2 or (threads := int(os.environ.get("NUMBA_NUM_THREADS") or usable_cores())) == 1:
        return list(map(work, chunks))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, chunks))


def usable_cores() -> int:
    """Within what SLURM, taskset or a container's quota allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # there is no quota
        quota, period = map(int, _QUOTA.read_bytes().split())
        cores = min(cores, math.ceil(quota / period))
    return cores
