"""Start the application."""

import signal
import sys
import traceback
from collections.abc import Mapping
from typing import Any

from hpst_desktop.errors import one_line
from hpst_desktop.qt.display import prepare_display
from hpst_desktop.reading import Source


def launch(source: Source | None, options: Mapping[str, Any], step: int | None = None) -> None:
    prepare_display()
    from qtpy.QtCore import Qt
    from qtpy.QtWidgets import QApplication

    from hpst_desktop.qt.window import Window

    QApplication.setAttribute(Qt.AA_EnableHighDpiScaling)
    application = QApplication(["hpst"])
    application.setStyle("Fusion")
    window = Window()

    def report(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        traceback.print_exception(kind, error, trace)
        window.show_error(one_line(error))

    sys.excepthook = report  # without one, an exception in a slot aborts the process
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl-C
    window.show()
    if source is not None:
        window.open(source, options, step)
    application.exec()
