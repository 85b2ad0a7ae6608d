"""Run work off the event loop, and hand its result back on it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from qtpy.QtCore import QObject, Qt, Signal

from hpst_desktop.errors import one_line


class Background(QObject):
    """Only the latest work is answered, and work that is overtaken before it starts is dropped.

    It uses plain daemon threads, because destroying a running QThread aborts the process.
    """

    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._latest: object | None = None
        self._one_at_a_time = threading.Lock()
        self._posted.connect(self._run, Qt.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._latest is not None

    def start(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        self._latest = ticket = object()
        threading.Thread(target=self._work, args=(ticket, work, then), daemon=True).start()

    def abandon(self) -> None:
        self._latest = None

    def post(self, function: Callable[..., None], *arguments: Any) -> None:
        """Call the function on the event loop. Safe from any thread."""
        with suppress(RuntimeError):  # the window has been deleted
            self._posted.emit(partial(function, *arguments))

    def _run(self, function: Callable[[], None]) -> None:
        function()

    def _work(self, ticket: object, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        with self._one_at_a_time:
            if ticket is not self._latest:
                return
            try:
                self.post(self._answer, ticket, then, work())
            except Exception as error:
                self.post(self._answer, ticket, lambda text: self.failed.emit(text), one_line(error))

    def _answer(self, ticket: object, then: Callable[[Any], None], value: Any) -> None:
        if ticket is self._latest:
            self._latest = None
            then(value)
