"""Run a job's tasks in child processes, which a local thread and a Dask worker's thread use alike.

So a crash in native code costs one task, and the jobs that share a cluster share no plugins.
"""

import math
import os
import pickle
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from hpst_desktop.errors import HpstError
from hpst_desktop.extensions.discovery import Found
from hpst_desktop.host import host, idle_host
from hpst_desktop.jobs.threads import limit_threads
from hpst_desktop.worker import Crashed, Worker

IDLE_SECONDS = 30.0  # nobody tells a cluster's children that their job is over
GLANCE_SECONDS = 0.2

Job = Callable[[Any], Any]


@dataclass(frozen=True)
class Setup:
    """All that a child needs before its first task."""

    job: bytes  # pickled apart, so that only the child holds its data, and after it has the plugins
    plugins: list[Found]
    folder: str
    release: str
    threads: int
    time_limit: float | None
    token: uuid.UUID = field(default_factory=uuid.uuid4)

    @classmethod
    def of(cls, job: Job, threads: int, time_limit: float | None) -> "Setup":
        plugins, folder = list(host().loaded.values()), os.getcwd()  # noqa: PTH109 - a cluster may have other paths
        return cls(pickle.dumps(job), plugins, folder, version("hpst-desktop"), threads, time_limit)


@dataclass(frozen=True)
class Failure:
    """The outcome of a task that gave no result."""

    message: str
    crashed: bool = False


def perform(setup: Setup, task: Any, wanted: Callable[[], bool]) -> Any:
    """The task's result or Failure. It is killed once it is not wanted. What is raised dooms the whole job."""
    with _turn:
        child = next((child for child in _idle if child.token == setup.token), None)
        _idle.discard(child)
    child = child or _Child(setup.token)
    try:
        return child.perform(setup, task, wanted)
    finally:
        if child.worker.alive:
            with _turn:
                _idle.add(child)


def retire(setup: Setup) -> None:
    """End the job's children in this process, once none has a task."""
    with _turn:
        children = {child for child in _idle if child.token == setup.token}
        _idle.difference_update(children)
    for child in children:
        child.worker.close()


class _Child:
    def __init__(self, token: uuid.UUID) -> None:
        self.token, self.worker = token, Worker()
        self._prepared = False
        self._deadline = math.inf  # of its task, or of its wait for the next
        self._wanted: Callable[[], bool] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def perform(self, setup: Setup, task: Any, wanted: Callable[[], bool]) -> Any:
        self._deadline, self._wanted = math.inf, wanted
        try:
            if not self._prepared:
                self.worker.call(_prepare, setup)
                self._prepared = True
            self._deadline = time.monotonic() + (setup.time_limit or math.inf)
            return self.worker.call(_run, task)
        except HpstError as error:
            if time.monotonic() > self._deadline:
                return Failure(f"it took longer than the time limit of {setup.time_limit:g} s")
            if not self._prepared and not isinstance(error, Crashed):
                raise
            return Failure(str(error), crashed=isinstance(error, Crashed))
        finally:
            self._deadline, self._wanted = time.monotonic() + IDLE_SECONDS, None

    def _watch(self) -> None:
        while self.worker.alive:
            time.sleep(GLANCE_SECONDS)
            with _turn:
                wanted, late = self._wanted, time.monotonic() > self._deadline
                if late and self in _idle:
                    _idle.remove(self)
                    self.worker.close()
                elif wanted and (late or not wanted()):
                    self.worker.kill()
        with _turn:
            _idle.discard(self)


_turn = threading.Lock()
_idle: set[_Child] = set()
_job: Job  # in a child


def _prepare(setup: Setup) -> None:
    global _job
    if (release := version("hpst-desktop")) != setup.release:
        raise HpstError(f"a worker has HPST Desktop {release}, and this is {setup.release}; install the same on all")
    limit_threads(setup.threads)
    with suppress(OSError):  # it only serves options that name a file
        os.chdir(setup.folder)
    idle_host().sync(setup.plugins)
    _job = pickle.loads(setup.job)


def _run(task: Any) -> Any:
    return _job(task)
