"""The bridge from the workbench's threads to Qt's event loop."""

import gc
from collections.abc import Callable
from contextlib import suppress

from qtpy.QtCore import QObject, Qt, QTimer, Signal


class Dispatcher(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._run, Qt.QueuedConnection)
        # Python collects cycles in whichever thread allocates, but Qt's and OpenGL's objects must die in this one.
        gc.disable()
        self._collector = QTimer(self, interval=500, timeout=self._collect)
        self._collector.start()
        self._rounds = 0

    def post(self, function: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the window has been deleted
            self._posted.emit(function)

    def close(self) -> None:
        self._collector.stop()
        gc.enable()

    def _run(self, function: Callable[[], None]) -> None:
        function()

    def _collect(self) -> None:
        self._rounds += 1
        gc.collect(1 if self._rounds % 10 else 2)
