"""A Dask cluster as the place where tasks run. The only module that imports Dask."""

import logging
import pickle
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hpst_desktop.errors import HpstError, InputError, one_line
from hpst_desktop.jobs.backends import Backend
from hpst_desktop.jobs.children import GLANCE_SECONDS, Failure, Setup, perform
from hpst_desktop.progress import Progress

try:
    import distributed
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError
except ModuleNotFoundError:
    raise InputError("--scheduler needs Dask: pip install dask distributed") from None

_WINDOW = 2048  # the scheduler queues them, so workers that join later find work


@contextmanager
def cluster(address: str, setup: Setup, progress: Progress) -> Iterator[Backend]:
    with _without_tracebacks(), _connect(address) as client:
        with _explaining():
            if not client.nthreads():
                progress.report("Waiting for the cluster's first worker")
            while not client.nthreads():
                progress.check()
                time.sleep(GLANCE_SECONDS)
            # A task's result can be made again when its worker dies; what is scattered cannot.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                shared = client.submit(pickle.loads, pickle.dumps(setup), key=f"hpst-setup-{setup.token.hex}")
        executor = client.get_executor(pure=False)

        def submit(task: Any) -> Future[Any]:
            with _explaining():
                return executor.submit(hpst_task, shared, task)

        yield Backend(submit, _outcome, _WINDOW)


def hpst_task(setup: Setup, task: Any) -> Any:
    """Named for Dask's dashboard. The worker marks a task as cancelled once its client has stopped or died."""
    worker = distributed.get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return perform(setup, task, lambda: state.state != "cancelled")


def _connect(address: str) -> Any:
    file = Path(address).expanduser()
    if address.endswith(".json") and not file.is_file():
        raise InputError(f"{address}: no such scheduler file")
    where = {"scheduler_file": str(file)} if file.is_file() else {"address": address}
    try:
        return distributed.Client(**where, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({one_line(error)})") from error


def _outcome(future: Future[Any]) -> Any:
    with _explaining():
        try:
            return future.result()
        except distributed.KilledWorker:
            return Failure("the cluster's workers died while they ran it", crashed=True)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except HpstError:
        raise
    except Exception as error:
        lost = isinstance(error, CancelledError | CommClosedError | ClosedClientError)
        cause = "its scheduler was lost" if lost else one_line(error)
        raise HpstError(f"the cluster failed: {cause}. What has finished is kept for the next run") from error


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """The client logs one for each failure that it also raises."""
    logger = logging.getLogger("distributed.client")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before
