"""Start the application."""

import gc
import signal
import sys
import traceback
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hpst_desktop.qt.display import check_opengl, prepare_display
from hpst_desktop.reading import Source

if TYPE_CHECKING:
    from hpst_desktop.qt.window import Window


def launch(source: Source | None, options: Mapping[str, Any], step: int | None = None) -> None:
    application, _window = start(source, options, step)
    application.exec()


def start(source: Source | None, options: Mapping[str, Any], step: int | None = None) -> tuple[Any, "Window"]:
    """The application and its window, ready for the event loop."""
    gc.disable()  # collecting while the libraries load only costs time
    prepare_display()
    from qtpy.QtCore import Qt
    from qtpy.QtWidgets import QApplication

    from hpst_desktop.qt.window import Window

    for attribute in (Qt.AA_EnableHighDpiScaling, Qt.AA_UseHighDpiPixmaps):
        QApplication.setAttribute(attribute)
    QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    application = QApplication(["hpst"])
    check_opengl()
    window = Window()

    def report(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        traceback.print_exception(kind, error, trace)
        window.banner.say(error)

    sys.excepthook = report  # without one, an exception in a slot aborts the process
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl-C
    sys.setswitchinterval(0.0005)  # the event loop waits this long for a busy thread, at every call into Python
    gc.freeze()  # so that later collections do not walk all the libraries
    if source is not None:
        with window.banner.catching():
            window.files.open(source, options, step)
            window.reveal(window.desk.display)
    window.show()
    return application, window
