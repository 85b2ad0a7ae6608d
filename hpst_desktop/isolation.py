"""Run the readers whose native code a damaged file can crash in a worker process."""

import threading
import uuid
from functools import lru_cache
from pathlib import Path
from typing import Any

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.series import Series
from hpst_desktop.errors import InputError
from hpst_desktop.host import call
from hpst_desktop.plugin.records import Function
from hpst_desktop.worker import Crashed, Worker

_turn = threading.Lock()


def open_isolated(read: Function, path: Path, options: ReadOptions) -> Series:
    opening = (uuid.uuid4(), read, path.absolute(), options)
    times, timed = _ask(_times, *opening)
    return Series(times, lambda step: _ask(_step, *opening, step), timed)


def _ask(function: Function, *arguments: Any) -> Any:
    with _turn:
        if not _worker().alive:
            _worker.cache_clear()
        try:
            return _worker().call(function, *arguments)
        except Crashed as error:
            raise InputError(f"the file is damaged or too large: {error}") from error


@lru_cache(maxsize=1)
def _worker() -> Worker:
    """One worker serves every file, since starting it takes longer than most reads."""
    return Worker(quiet=True)


@lru_cache(maxsize=2)
def _opened(_opening: uuid.UUID, read: Function, path: Path, options: ReadOptions) -> Series:
    return Series.of(call(read, path, options=options))


def _times(*opening: Any) -> tuple[Any, bool]:
    series = _opened(*opening)
    return series.times, series.timed


def _step(*opening_and_step: Any) -> Flow:
    return _opened(*opening_and_step[:-1]).load(opening_and_step[-1])
