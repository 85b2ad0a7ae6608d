"""What the benchmarks share."""

import json
import os
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

HERE = Path(__file__).parent
HPST = [sys.executable, "-m", "hpst_desktop"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    answer: object = None  # the last line that the process printed


def median_seconds(contenders, rounds=7):
    """Each function's median time. They take turns, so that a drifting machine affects all alike."""
    seconds = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, function in contenders.items():
            started = time.perf_counter()
            function()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def least_seconds(function, patience=1.5):
    """The best of up to five calls; a slow function is called once."""
    seconds = []
    while len(seconds) < 5 and sum(seconds) < patience:
        started = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def whole_process(command):
    """The wall time of a command, and the peak of the resident memory of it and its children together.

    The memory is sampled, since the system keeps only each process's own peak, which starts at its parent's.
    """
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [HERE, HERE.parent / "tests"]))}
    started, done, sizes = time.perf_counter(), threading.Event(), [0]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = psutil.Popen(list(map(str, command)), env=environment, encoding="utf-8", errors="replace", **pipes)

    def watch():
        family = []
        for tick in count():
            with suppress(psutil.Error):
                if tick % 10 == 0:  # listing the children costs far more than asking their size
                    family = [process, *process.children(recursive=True)]
                sizes.append(sum(member.memory_info().rss for member in family))
            if done.wait(0.01):
                return

    threading.Thread(target=watch, daemon=True).start()
    printed, errors = process.communicate()
    seconds = time.perf_counter() - started
    done.set()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{errors[-3000:]}")
    return Cost(seconds, max(sizes) / 2**20, printed.rstrip().rpartition("\n")[2])


def calling(function, *arguments):
    """The command that calls `module.function` in a new process, and prints its answer as JSON."""
    code = f"import json, sys, {function.partition('.')[0]}; print(json.dumps({function}(*json.loads(sys.argv[1]))))"
    return [sys.executable, "-c", code, json.dumps(arguments, default=str)]


def apart(function, *arguments):
    cost = whole_process(calling(function, *arguments))
    return cost._replace(answer=json.loads(cost.answer))


def race(commands, rounds=3):
    """Each command's median cost. They take turns, after a first round that fills the caches."""
    costs = [[whole_process(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [Cost(*map(statistics.median, list(zip(*own, strict=True))[:2])) for own in zip(*costs, strict=True)]


def heading(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.0995 else f"{1000 * seconds:.2g} ms"


def memory(cost):
    return f"{cost.megabytes:,.0f} MB"


def verdict(met):
    return "met" if met else "MISSED"
