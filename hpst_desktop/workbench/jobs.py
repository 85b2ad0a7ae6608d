"""Work that runs in a thread, borrows worker processes, and hands its result back to the event loop."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from hpst_desktop.errors import Cancelled, one_line
from hpst_desktop.plugin.records import Function
from hpst_desktop.progress import Progress, Update
from hpst_desktop.workbench.events import Event
from hpst_desktop.worker import Worker

Post = Callable[[Callable[[], None]], None]
"""Calls a function on the event loop, from any thread."""

Stopping = Literal["drop", "keep best", "finish"]
"""What is wanted of a job that is stopped, or whose window closes. An export is let finish."""

_IDLE_WORKERS = 2


class Job(Progress):
    def __init__(self, title: str, pool: "Pool", stopping: Stopping) -> None:
        super().__init__(self._note)
        self.title, self.stopping, self.started = title, stopping, time.monotonic()
        self.update, self.losses = Update(""), list[Update]()
        self.dropped = False
        self._pool, self._workers = pool, list[Worker]()

    def call(self, function: Function, *arguments: Any) -> Any:
        """Run the function in a worker process."""
        return self._call(function, arguments, resident=False)

    def call_resident(self, function: Function, *arguments: Any) -> Any:
        """Run it in the one worker that is kept for such calls, and so still has what the last of them loaded."""
        with self._pool.resident_turn:
            return self._call(function, arguments, resident=True)

    def _call(self, function: Function, arguments: tuple[Any, ...], *, resident: bool) -> Any:
        self.check()
        self._workers.append(worker := self._pool.borrow(resident=resident))
        try:
            self.check()
            return worker.call(function, *arguments, listener=self.relay)
        except Exception:
            self.check()  # a worker that was killed for it has not crashed
            raise
        finally:
            self._workers.remove(worker)
            self._pool.give_back(worker, spent=self.cancelled, resident=resident)

    def _note(self, update: Update) -> None:
        self.update = update
        if update.loss is not None:
            self.losses.append(update)

    def _signal(self) -> None:
        self.cancel()
        for worker in list(self._workers):
            worker.kill() if self.dropped else worker.cancel()


class Jobs:
    """Its threads are daemons and no QThreads, since destroying one of those while it runs aborts the process."""

    def __init__(self, post: Post) -> None:
        self.changed, self.failed = Event(), Event()
        self.running: list[Job] = []
        self._post, self._pool = post, Pool()
        self._threads: list[threading.Thread] = []
        self._failures: dict[Job, Callable[[Exception], None]] = {}

    def start(
        self,
        title: str,
        work: Callable[[Job], Any],
        then: Callable[[Any], Any],
        failed: Callable[[Exception], None] | None = None,
        stopping: Stopping = "drop",
    ) -> Job:
        """Just one of `then` and `failed` is called, on the event loop. A job with no title is not shown."""
        job = Job(title, self._pool, stopping)
        self.running.append(job)
        self._failures[job] = failed or self.report
        thread = threading.Thread(target=self._work, args=(job, work, then), daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()
        self.changed.emit()
        return job

    def stop(self, job: Job) -> None:
        """A fit is first asked for the best that it has, and dropped only if it is stopped again."""
        job.dropped = job.cancelled or job.stopping != "keep best"
        job._signal()
        if job.dropped and job in self.running:
            self._end(job, self._failures[job], Cancelled("it was stopped"))

    def report(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.failed.emit(one_line(error))

    def close(self) -> None:
        """End every worker, and give the threads a moment to leave native code, where exiting would crash them."""
        running, self.running = self.running, []
        for job in running:
            job.dropped = True
            job._signal()
        self._pool.close()
        deadline = time.monotonic() + 2
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _work(self, job: Job, work: Callable[[Job], Any], then: Callable[[Any], Any]) -> None:
        failed = self._failures.get(job, self.report)
        try:
            self._post(partial(self._end, job, then, work(job)))
        except Exception as error:
            self._post(partial(self._end, job, failed, error))

    def _end(self, job: Job, then: Callable[[Any], Any], value: Any) -> None:
        if job in self.running:
            self.running.remove(job)
            del self._failures[job]
            try:
                then(value)
            finally:
                self.changed.emit()


class Lane:
    """One job at a time. Of those that come meanwhile, only the latest is run, so a drag never builds a backlog."""

    def __init__(self, jobs: Jobs, stopping: Stopping = "drop") -> None:
        self._jobs, self._stopping = jobs, stopping
        self._job: Job | None = None
        self._starting = False
        self._next: Callable[[], Job] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None or self._starting

    @property
    def waiting(self) -> bool:
        return self._next is not None

    def submit(
        self,
        title: str,
        work: Callable[[Job], Any],
        then: Callable[[Any], Any],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        ends = partial(self._end, then), partial(self._end, failed or self._jobs.report)
        self._next = partial(self._jobs.start, title, work, *ends, self._stopping)
        self._advance()

    def clear(self) -> None:
        self._next = None
        if self._job:
            self._jobs.stop(self._job)

    def _advance(self) -> None:
        if not self.busy and self._next:
            start, self._next = self._next, None
            self._starting = True  # starting a job tells listeners, who may ask whether the lane is busy
            try:
                self._job = start()
            finally:
                self._starting = False

    def _end(self, then: Callable[[Any], Any], value: Any) -> None:
        self._job = None
        try:
            then(value)
        finally:
            self._advance()


class Pool:
    """Workers are used again, since starting one and importing its libraries takes longer than most analyses."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._resident: list[Worker] = []
        self._all: set[Worker] = set()
        self.resident_turn = threading.RLock()
        self._lock, self._closed = threading.Lock(), False

    def borrow(self, *, resident: bool = False) -> Worker:
        with self._lock:
            if self._closed:
                raise Cancelled("the window is closing")
            for waiting in [self._resident] * resident + [self._idle]:
                while waiting:
                    if (worker := waiting.pop()).alive:
                        return worker
            self._all.add(worker := Worker())
            return worker

    def give_back(self, worker: Worker, *, spent: bool, resident: bool = False) -> None:
        with self._lock:
            waiting, room = (self._resident, 1) if resident else (self._idle, _IDLE_WORKERS)
            if not (spent or self._closed) and len(waiting) < room:
                waiting.append(worker)
                return
            self._all.discard(worker)
        worker.close()

    def close(self) -> None:
        with self._lock:
            self._closed, workers = True, list(self._all)
        for worker in workers:
            worker.close()
