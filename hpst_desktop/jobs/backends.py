"""What a pool needs of the place where tasks run, and the local such place."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from hpst_desktop.jobs.children import Setup, perform, retire


class Backend(NamedTuple):
    submit: Callable[[Any], Future[Any]]
    outcome: Callable[[Future[Any]], Any]
    window: int  # tasks that may be out at once


@contextmanager
def local(workers: int, setup: Setup) -> Iterator[Backend]:
    executor, wanted = ThreadPoolExecutor(workers), threading.Event()
    wanted.set()
    try:
        yield Backend(lambda task: executor.submit(perform, setup, task, wanted.is_set), Future.result, 2 * workers)
    finally:
        wanted.clear()
        executor.shutdown(cancel_futures=True)
        retire(setup)
