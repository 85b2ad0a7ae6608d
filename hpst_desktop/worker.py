"""Call functions in a separate Python process, with progress and cancellation.

torch and OpenGL must not share a process (importing triton after a Mesa render crashes it), and a crash in
native code must not take the caller down. The child is a new interpreter and not a `multiprocessing` one, so
that scripts and notebooks need no `__main__` guard. Pickles pass only between these two processes.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Self

from hpst_desktop.errors import HpstError, one_line
from hpst_desktop.host import call
from hpst_desktop.plugin.records import Function
from hpst_desktop.progress import Progress, Update


class Crashed(HpstError):
    """A worker that ended with no answer."""


class Worker:
    """A child process that answers one call at a time, and never outlives its parent."""

    def __init__(self, *, quiet: bool = False) -> None:
        # -P keeps the working folder, which may be a stranger's data folder, off the import path.
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL if quiet else None)
        self._sending = threading.Lock()
        self._end = weakref.finalize(self, _end, self._process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Function, *arguments: Any, listener: Callable[[Update], None] | None = None) -> Any:
        """The function's result. It is passed `progress` if it has such a parameter."""
        assert self._process.stdout
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        try:
            self._send(([path for path in sys.path if path], request))
            while isinstance(answer := pickle.load(self._process.stdout), Update):
                if listener:
                    listener(answer)
        except (EOFError, ValueError, pickle.UnpicklingError):
            code = self._process.wait()
            cause = "it may have run out of memory" if code == -9 else f"exit code {code}"
            raise Crashed(f"the worker process crashed ({cause})") from None
        except BaseException:  # its answer would otherwise be taken for the next call's
            self.close()
            raise
        if isinstance(answer, HpstError):
            raise answer
        return answer[0]

    def cancel(self) -> None:
        """Ask the running function, and any later one, to stop and return what it has."""
        threading.Thread(target=self._send, args=(None,), daemon=True).start()

    def close(self) -> None:
        self._end()

    def _send(self, message: Any) -> None:
        with self._sending, suppress(OSError, ValueError):  # the child has ended, which `call` reports
            _send(self._process.stdin, message)


def serve() -> None:
    """The child's side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not mix with the answers
    progress = Progress(lambda update: _send(outgoing, update))
    requests: queue.SimpleQueue[tuple[list[str], bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests, progress), daemon=True).start()
    while True:
        sys.path[:], request = requests.get()
        try:
            function, arguments = pickle.loads(request)
            del request
            _send(outgoing, (call(function, *arguments, progress=progress),))
        except (Exception, SystemExit) as error:
            _send(outgoing, error if isinstance(error, HpstError) else HpstError(one_line(error)))


def _listen(incoming: IO[bytes], requests: queue.SimpleQueue[Any], progress: Progress) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            if request := pickle.load(incoming):
                requests.put(request)
            else:
                progress.cancel()
    os._exit(0)  # the parent is gone


def _send(pipe: Any, message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
