"""A user's plugin whose tasks leave a trace in a folder, and wait or fail when files there say so."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hpst_desktop.plugin import Analysis, Model, Result, Writer, hookimpl, option


@dataclass(frozen=True)
class ProbeOptions:
    desk: str = option("", "The folder of traces and orders.")
    gain: float = option(1.0, "What the mean is multiplied by.")
    label: str = option("", "Text to return.")


@dataclass(frozen=True)
class OffsetOptions:
    desk: str = option("", "The folder of traces and orders.")
    offset: float = option(1.0, "What is added to the mean.", minimum=-10, maximum=10)
    seed: int = option(0, "Adds a thousandth of itself.")


def obey(desk, name):
    if not desk:
        return
    folder = Path(desk)
    with (folder / "trace").open("a") as trace:
        trace.write(f"{name} {os.getpid()} {os.getppid()}\n")
    while (folder / f"hold {name}").exists():
        time.sleep(0.02)
    if (folder / f"fail {name}").exists():
        raise ValueError("ordered to fail")
    if (folder / f"crash once {name}").exists():
        (folder / f"crash once {name}").unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    if (folder / f"crash {name}").exists():
        os.kill(os.getpid(), signal.SIGKILL)


def probe(flow, options, series):
    obey(options.desk, Path(flow.origin.source).stem)
    mean = options.gain * float(flow.velocity[:, 0].mean())
    numbers = {"mean": mean, "steps": len(series), "label": options.label, "status": "mine"}
    return Result(numbers, {"twice": 2 * flow.speed}, {"ends": [{"u": flow.velocity[i, 0]} for i in (0, -1)]})


def count_threads(flow):
    import numba
    import polars
    import threadpoolctl

    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    return Result({"most": max(*pools, polars.thread_pool_size(), numba.config.NUMBA_NUM_THREADS, os.cpu_count())})


def write(flow, path):
    path.write_text("whole")
    obey(os.environ.get("PROBE_DESK"), f"writing {path.stem}")


def fit(training, options):
    obey(options.desk, f"{options.offset:g}")
    return {"mean": training.velocity.mean(axis=0) + options.offset + options.seed / 1000}


def restore(arrays):
    return lambda inputs: {"velocity": np.tile(arrays["mean"], (len(inputs), 1))}


@hookimpl
def hpst_analyses():
    return [Analysis("probe", "The mean of u.", probe, options=ProbeOptions), Analysis("threads", "", count_threads)]


@hookimpl
def hpst_writers():
    return [Writer("probe", "A word.", write, (".probe",))]


@hookimpl
def hpst_models():
    return [
        Model("offset", "The mean, spoilt.", fit, restore, options=OffsetOptions),
        Model(
            "gridded",
            "The same, with grids.",
            fit,
            restore,
            presets={"wide": {"offset": 4}},
            searches={"default": {"offset": [0, 2]}, "wide": {"offset": [-3, 4, 5]}},
            options=OffsetOptions,
        ),
    ]
