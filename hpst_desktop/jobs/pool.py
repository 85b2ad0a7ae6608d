"""Hand tasks to local processes or to a cluster, and collect their outcomes as they come."""

import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from itertools import islice
from typing import Any, TypeVar

from hpst_desktop.data.chunks import usable_cores
from hpst_desktop.errors import InputError
from hpst_desktop.jobs.backends import Backend, local
from hpst_desktop.jobs.children import GLANCE_SECONDS, Failure, Job, Setup
from hpst_desktop.jobs.options import RunOptions
from hpst_desktop.jobs.threads import share_of_cores
from hpst_desktop.progress import Progress

T = TypeVar("T")


class Pool(ExitStack):
    """Starts nothing until there is a task, and leaves nothing running when it is closed."""

    def __init__(self, job: Job, options: RunOptions, progress: Progress) -> None:
        super().__init__()
        if options.scheduler and options.workers:
            raise InputError("--workers counts local processes, so it cannot go with --scheduler")
        self._job, self._options, self._progress = job, options, progress
        self._most_tasks = 0
        self._backend: Backend | None = None

    def expect(self, tasks: int) -> None:
        """Say how many tasks may be ready at once, before the first. With few, each gets more threads."""
        self._most_tasks = tasks

    def run(self, tasks: Iterable[T]) -> Iterator[tuple[T, Any]]:
        """Each task with its result or Failure, in the order of finishing. It raises Cancelled when that is asked."""
        crashed = []
        for task, outcome in self._outcomes(iter(tasks)):
            if isinstance(outcome, Failure) and outcome.crashed:
                crashed.append(task)
            else:
                yield task, outcome
        for task in crashed:  # once more and alone, since the others may have taken its memory
            yield from self._outcomes(iter([task]))

    def _outcomes(self, tasks: Iterator[T]) -> Iterator[tuple[T, Any]]:
        out: dict[Future[Any], T] = {}
        finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        while True:
            while not self._progress.cancelled and (not out or len(out) < self._started().window):
                if not (following := list(islice(tasks, 1))):
                    break
                future = self._started().submit(following[0])
                out[future] = following[0]
                future.add_done_callback(finished.put)
            if finished.empty():  # what has finished is handed over even after a cancel
                self._progress.check()
                if not out:
                    return
            try:
                future = finished.get(timeout=GLANCE_SECONDS)
            except queue.Empty:
                continue
            yield out.pop(future), self._started().outcome(future)

    def _started(self) -> Backend:
        self._backend = self._backend or self.enter_context(self._start())
        return self._backend

    def _start(self) -> AbstractContextManager[Backend]:
        options = self._options
        if options.scheduler:
            from hpst_desktop.jobs.cluster import cluster

            setup = Setup.of(self._job, options.threads or 1, options.time_limit)
            return cluster(options.scheduler, setup, self._progress)
        workers = options.workers or max(usable_cores() // (options.threads or 1), 1)
        workers = min(workers, self._most_tasks or workers)
        return local(workers, Setup.of(self._job, options.threads or share_of_cores(workers), options.time_limit))
