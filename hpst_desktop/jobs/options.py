"""The options of batches and tuning."""

from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from hpst_desktop.learning.splits import SplitOptions
from hpst_desktop.options import build, describe, option

T = TypeVar("T")

STOPPED = 130  # the exit code after Ctrl-C


@dataclass(frozen=True)
class RunOptions:
    workers: int | None = option(None, "Local processes. By default one for each core.", minimum=1, maximum=1024)
    threads: int | None = option(
        None, "Threads of each task. By default its share of the cores, and 1 on a cluster.", minimum=1, maximum=1024
    )
    scheduler: str | None = option(None, "Run on a Dask cluster: its scheduler's address, or its scheduler file.")
    time_limit: float | None = option(None, "Seconds after which a task is ended and counts as failed.", above=0)
    redo: bool = option(False, "Do the finished tasks again too.")


@dataclass(frozen=True)
class BatchOptions:
    to: str | None = option(None, "The format to write for each input, such as vtu or csv.")
    every_step: bool = option(False, "Make a task and a row of each time step of each input.")
    series: bool = option(False, "Take each folder or glob as the frames of one input, as the other commands do.")


@dataclass(frozen=True)
class TuneOptions(SplitOptions):
    test_share: float = option(0.2, "The share that is kept for testing the winner.", above=0, maximum=0.9)
    seeds: int = option(
        3, "Fits of each trial, each with its own validation samples and model seed.", minimum=1, maximum=1000
    )
    split_seed: int = option(0, "The seed of the splits.", minimum=0)
    validation_share: float = option(0.2, "The share of the rest that scores the trials.", above=0, maximum=0.9)
    trials: int = option(24, "Sets of options to try. A grid with no more is tried whole.", minimum=1, maximum=100_000)
    metric: Literal["rmse", "mae", "r2"] = option("rmse", "The validation score that picks the winner.")
    search: str | None = option(None, "One of the model's grids. By default that of --preset, or its usual one.")
    round_size: int = option(8, "Trials that are proposed together, and so can run at once.", minimum=1)
    search_seed: int = option(0, "The seed of the proposals.", minimum=0, maximum=2**31)

    @property
    def sign(self) -> int:
        """What turns the metric into a loss."""
        return -1 if self.metric == "r2" else 1


def take(declaration: type[T], given: dict[str, Any]) -> T:
    """Build the dataclass from those of the keywords that it declares, and remove them."""
    return build(declaration, {name: given.pop(name) for name in describe(declaration) if name in given})
