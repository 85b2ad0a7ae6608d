"""Call functions in a separate Python process, with progress and cancellation.

torch and OpenGL must not share a process (importing triton after a Mesa render crashes it), and a crash in
native code must not take the caller down. The child is a new interpreter and not a `multiprocessing` one, so
that scripts and notebooks need no `__main__` guard.
"""

import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple, Self

from hpst_desktop.channel import Channel, Sealed
from hpst_desktop.data.series import Series
from hpst_desktop.errors import HpstError, one_line
from hpst_desktop.extensions.discovery import Found
from hpst_desktop.host import call, idle_host
from hpst_desktop.plugin.records import Function
from hpst_desktop.progress import Progress, Update


class Crashed(HpstError):
    """A worker that ended with no answer."""


@dataclass(frozen=True)
class Callback:
    """An argument that the worker can call, and that then runs in the parent."""

    function: Callable[..., Any]


class _Request(NamedTuple):
    path: list[str]
    plugins: list[Found] | None
    call: Sealed


class _Question(NamedTuple):
    callback: int
    arguments: tuple[Any, ...]


class Worker:
    """A child process that answers one call at a time, has its parent's plugins, and never outlives its parent."""

    def __init__(self, *, quiet: bool = False, preload: str = "") -> None:
        """`preload` names a module that the child imports at once, while the parent does something else."""
        # -P keeps the working folder, which may be a stranger's data folder, off the import path.
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({preload!r})"]
        pipe, errors = subprocess.PIPE, subprocess.DEVNULL if quiet else None
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True)
        assert self._process.stdout and self._process.stdin
        self._channel = Channel(self._process.stdout, self._process.stdin)
        self._end = weakref.finalize(self, _end, self._process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Function, *arguments: Any, listener: Callable[[Update], None] | None = None) -> Any:
        """The function's result. It is passed `progress` if it has such a parameter.

        A Series among the arguments stays here, and each step is sent when the function asks for it.
        """
        callbacks: list[Callable[..., Any]] = []
        sealed = Sealed.of((function, [_lent(argument, callbacks) for argument in arguments]))
        plugins = None if idle_host().pending else list(idle_host().loaded.values())
        try:
            self._send(_Request([path for path in sys.path if path], plugins, sealed))
            while not isinstance(message := self._receive(), Sealed | HpstError):
                if isinstance(message, _Question):
                    self._send(_answer(self._channel, callbacks[message.callback], *message.arguments))
                elif listener:
                    listener(message)
            answer = self._channel.unpack(message) if isinstance(message, Sealed) else None
        except BaseException:  # its answer would otherwise be taken for the next call's
            self.close()
            raise
        if isinstance(message, HpstError):
            raise message
        return answer

    def cancel(self) -> None:
        """Ask the running function, and any later one, to stop and return what it has."""
        threading.Thread(target=self._send, args=(None,), daemon=True).start()

    def kill(self) -> None:
        """End the process without waiting for it. A running `call` raises Crashed."""
        _kill(self._process)

    def close(self) -> None:
        self._end()

    def _send(self, message: Any) -> None:
        with suppress(OSError, ValueError):  # the child has ended, which `_receive` reports
            self._channel.send(message)

    def _receive(self) -> Any:
        try:
            return self._channel.receive()
        except (EOFError, ValueError, pickle.UnpicklingError):
            code = self._process.wait()
            cause = "it may have run out of memory" if code == -9 else f"exit code {code}"
            raise Crashed(f"the worker process crashed ({cause})") from None


class KeptWorker:
    """A worker that outlasts its calls, since starting one takes longer than most do. One thread uses it at a time."""

    def __init__(self, *, quiet: bool = False, preload: str = "") -> None:
        self._start = partial(Worker, quiet=quiet, preload=preload)
        self._worker: Worker | None = None
        self._lock = threading.RLock()

    @contextmanager
    def turn(self) -> Iterator[Worker]:
        with self._lock:
            if self._worker is None or not self._worker.alive:
                self._worker = self._start()
            yield self._worker


def _lent(argument: Any, callbacks: list[Callable[..., Any]]) -> Any:
    if isinstance(argument, Series):
        return replace(argument, load=_lent(Callback(argument.load), callbacks))
    if not isinstance(argument, Callback):
        return argument
    callbacks.append(argument.function)
    return _Borrowed(len(callbacks) - 1)


def _answer(channel: Channel, function: Callable[..., Any], *arguments: Any) -> Sealed | HpstError:
    try:
        return channel.pack(function(*arguments))
    except (Exception, SystemExit) as error:
        return error if isinstance(error, HpstError) else HpstError(one_line(error))


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With all that a plugin has started in it, where the system has process groups."""
    if sys.platform != "win32" and process.returncode is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _end(process: subprocess.Popen[bytes]) -> None:
    _kill(process)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


@dataclass(frozen=True)
class _Borrowed:
    """What a Callback is in the child."""

    index: int

    def __call__(self, *arguments: Any) -> Any:
        return _parent().ask(_Question(self.index, arguments))


class _Parent:
    """The child's side."""

    def __init__(self) -> None:
        self._channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # what libraries read or print must not mix with the messages
        os.dup2(2, 1)
        self._progress = Progress(self._channel.send)
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._asking = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def serve(self) -> None:
        while True:
            self._channel.send(_answer(self._channel, self._run, self._messages.get()))

    def ask(self, question: _Question) -> Any:
        with self._asking:
            self._channel.send(question)
            if isinstance(answer := self._messages.get(), HpstError):
                raise answer
            return self._channel.unpack(answer)

    def _run(self, request: _Request) -> Any:
        sys.path[:] = request.path
        if (plugins := request.plugins) is not None:
            idle_host().pending = lambda: plugins
        function, arguments = request.call.open()
        return call(function, *arguments, progress=self._progress)

    def _listen(self) -> None:
        try:
            while True:
                if (message := self._channel.receive()) is None:
                    self._progress.cancel()
                else:
                    self._messages.put(message)
                    del message
        finally:
            if sys.platform != "win32":  # the parent is gone
                os.killpg(os.getpid(), signal.SIGKILL)
            os._exit(0)


_parent = cache(_Parent)


def serve(preload: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    parent = _parent()
    with suppress(ImportError, ValueError):  # the call that needs it will say what is missing
        importlib.import_module(preload)
    parent.serve()
