"""Run exact arithmetic so that it cannot hang or exhaust the caller.

Most work fits a small budget and is done in place. The rest starts again in a child process, which is ended when
its time is up or the user cancels, and which has a cap on its memory where the system enforces one.
"""

import math
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from hpst_desktop.plugin import InputError, Progress
from hpst_prover.algebra.budget import Budget, OverBudget, out_of_time

Argument = TypeVar("Argument")
Answer = TypeVar("Answer")

MOST_BYTES = 2**30
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # for the child to start, and to notice by itself that its time is up


def guarded(
    work: Callable[[Argument, Budget], Answer], argument: Argument, seconds: float, progress: Progress
) -> Answer:
    """Raises OverBudget if the work does not fit the full budget either."""
    budget = Budget(seconds)
    with suppress(OverBudget):
        return work(argument, Budget.small(seconds))
    budget.tick()
    with tempfile.TemporaryFile() as request:  # not a pipe: `communicate` stops writing once it has timed out
        pickle.dump((work, argument, budget), request)
        request.seek(0)
        answer = pickle.loads(_ask_child(request, budget, progress))
    if isinstance(answer, OverBudget | InputError):
        raise answer
    return answer


def _ask_child(request: IO[bytes], budget: Budget, progress: Progress) -> bytes:
    # Each thread of numpy's BLAS reserves memory, which would count against the cap.
    settings = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    pipe, command = subprocess.PIPE, [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=request, stdout=pipe, stderr=pipe, env=settings) as child:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=_POLL_SECONDS)
                    break
                progress.check()
                if budget.seconds_left < -_GRACE_SECONDS:
                    raise out_of_time(budget.seconds)
        finally:
            child.kill()
    if child.returncode == 0:
        return output
    if child.returncode == 1 and b"MemoryError" not in errors:
        raise RuntimeError(errors.decode(errors="replace").strip().rpartition("\n")[2])
    raise OverBudget(f"the expansion needs over {MOST_BYTES >> 20} MB of memory")  # FLINT aborts when it gets none


def _serve() -> None:
    work, argument, budget = pickle.load(sys.stdin.buffer)
    if sys.platform != "win32":
        import resource

        # The limit on processor time ends a child whose parent was killed.
        caps = {
            resource.RLIMIT_AS: MOST_BYTES,
            resource.RLIMIT_CPU: math.ceil(budget.seconds) + 5,
            resource.RLIMIT_CORE: 0,
        }
        for kind, cap in caps.items():
            with suppress(ValueError, OSError):  # it is lower already, or the system has no such limit
                resource.setrlimit(kind, (cap, cap))
    try:
        answer: Any = work(argument, budget)
    except (OverBudget, InputError) as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
