"""The handle through which long work reports progress and learns that it should stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from hpst_desktop.errors import Cancelled


@dataclass(frozen=True)
class Update:
    stage: str
    done: int = 0
    total: int = 0
    loss: float | None = None


class Progress:
    """Work calls `report` as it goes. Once `cancelled` is true, it returns the best result it has."""

    def __init__(self, listener: Callable[[Update], None] | None = None) -> None:
        self._listener = listener
        self.cancelled = False

    def report(self, stage: str, done: int = 0, total: int = 0, loss: float | None = None) -> None:
        self.relay(Update(stage, done, total, loss))

    def relay(self, update: Update) -> None:
        if self._listener:
            self._listener(update)

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        """For work that has nothing to keep when it is stopped."""
        if self.cancelled:
            raise Cancelled("it was cancelled")

    @contextmanager
    def cancelled_by_interrupt(self) -> Iterator[None]:
        """Let a first Ctrl-C cancel the work, and a second one abort it."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def interrupt(*_: object) -> None:
            if self.cancelled:
                raise KeyboardInterrupt
            self.cancel()

        previous = signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)
