"""Run the readers whose native code a damaged file can crash or hang, in a worker process."""

import threading
import uuid
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.series import Series
from hpst_desktop.errors import InputError
from hpst_desktop.host import call
from hpst_desktop.plugin.records import Function
from hpst_desktop.worker import Crashed, KeptWorker, Worker

PATIENCE_SECONDS = 30.0
SLOWEST_BYTES_PER_SECOND = 1e6

_reading = KeptWorker(quiet=True)


class _Opening(NamedTuple):
    token: uuid.UUID  # so that a file that is opened again is read again
    read: Function
    path: Path
    options: ReadOptions


def open_isolated(read: Function, path: Path, options: ReadOptions) -> Series:
    opening = _Opening(uuid.uuid4(), read, path.absolute(), options)
    times, timed = _ask(_times, opening)
    return Series(times, lambda step: _ask(_step, opening, step), timed)


def _ask(function: Function, opening: _Opening, *arguments: Any) -> Any:
    with _reading.turn() as worker:
        answered = threading.Event()
        threading.Thread(target=_watch, args=(worker, opening.path, answered), daemon=True).start()
        try:
            return worker.call(function, opening, *arguments)
        except Crashed as error:
            cause = "its reader never finished" if answered.is_set() else error
            raise InputError(f"the file is damaged: {cause}") from error
        finally:
            answered.set()


def _watch(worker: Worker, path: Path, answered: threading.Event) -> None:
    """End a read that damage has sent into an endless loop."""
    if answered.wait(PATIENCE_SECONDS):
        return
    # A file may be the index of others beside it, or one or two folders down; a case is all of its folder.
    folder, size = path if path.is_dir() else path.parent, 0
    patterns = ["**/*"] if path.is_dir() or path.suffix.lower().endswith("foam") else ["*", "*/*", "*/*/*"]
    with suppress(OSError):
        for pattern in patterns:
            for entry in folder.glob(pattern):
                size += entry.lstat().st_size
    if not answered.wait(size / SLOWEST_BYTES_PER_SECOND):
        answered.set()
        worker.close()


@lru_cache(maxsize=2)
def _opened(opening: _Opening) -> Series:
    """Its steps share their meshes, which are then sent once."""
    return Series.of(call(opening.read, opening.path, options=opening.options)).sharing_meshes()


def _times(opening: _Opening) -> tuple[Any, bool]:
    return _opened(opening).times, _opened(opening).timed


def _step(opening: _Opening, step: int) -> Flow:
    return _opened(opening).load(step)
