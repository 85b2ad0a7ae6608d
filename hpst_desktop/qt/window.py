"""The main window: it joins the workbench to its views, and sees to an orderly end."""

import importlib
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from qtpy.QtCore import QByteArray, QMargins, QSize, QTimer
from qtpy.QtGui import QIcon
from qtpy.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from hpst_desktop.errors import HpstError
from hpst_desktop.qt.desk import Desk
from hpst_desktop.qt.dispatch import Dispatcher
from hpst_desktop.qt.file_actions import FileActions
from hpst_desktop.qt.job_bar import JobBar
from hpst_desktop.qt.menus import Menus
from hpst_desktop.qt.plugin_manager import PluginManager
from hpst_desktop.qt.start_page import StartPage
from hpst_desktop.qt.theme import apply_theme
from hpst_desktop.qt.widgets import Banner, column, holding, label
from hpst_desktop.settings import change_settings, load_settings
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.sessions import Session

_TITLE = "HPST Desktop"
_LARGEST, _FRAME = QSize(1600, 950), QMargins(8, 30, 8, 8)  # of a first window, and the room for its border
_STOPPING_MILLISECONDS = 60_000  # that a closing window gives a fit to hand over its best model


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__(windowTitle=_TITLE, acceptDrops=True)
        self.setWindowIcon(QIcon(str(files("hpst_resources") / "icons" / "hpst.svg")))
        settings = load_settings()
        self.theme, colours = settings.theme, apply_theme(settings.theme)
        self._dispatcher = Dispatcher(self)
        self.bench = bench = Workbench(self._dispatcher.post)
        self.session = Session(bench)
        self.files = FileActions(self, bench, self.session)
        self.banner, self.start_page, self.desk = Banner(), StartPage(self.files), Desk(bench)
        self.desk.canvas.set_colours(colours)
        self.menus, self.job_bar = Menus(self), JobBar(bench.jobs)
        self._manager: PluginManager | None = None
        self._closing = False

        self._pages, pointer = QStackedWidget(), label(wrap=False)
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self.desk)
        self.setCentralWidget(holding(column(self.banner, (self._pages, 1))))
        self.centralWidget().layout().setSpacing(0)
        self.statusBar().addPermanentWidget(pointer)
        self.statusBar().addPermanentWidget(self.job_bar)
        self.resize(QApplication.primaryScreen().availableSize().shrunkBy(_FRAME).boundedTo(_LARGEST))
        self.restoreGeometry(QByteArray.fromHex(settings.geometry.encode()))

        self.desk.canvas.pointed.connect(pointer.setText)
        for event in (bench.jobs.failed, bench.plugins.broken):
            event.connect(self.banner.say)
        bench.said.connect(lambda text: self.statusBar().showMessage(text, 10_000))
        bench.plugins.reloaded.connect(self._announce_plugin)
        bench.plugins.changed.connect(lambda: self.start_page.refresh() if self.start_page.isVisible() else None)
        bench.listed.connect(self._turn_page)
        bench.viewer.changed.connect(self._retitle)
        bench.jobs.changed.connect(self._close_when_done)
        self._poller = QTimer(self, interval=400, timeout=bench.plugins.poll)
        self._poller.start()
        self._warming = QTimer(self, singleShot=True, interval=2000, timeout=self._warm_up)
        bench.viewer.drawn.connect(self._warming.start)
        bench.plugins.poll()

    def reveal(self, panel: QWidget) -> None:
        self._pages.setCurrentWidget(self.desk)
        self.desk.reveal(panel)

    def manage_plugins(self) -> PluginManager:
        self._manager = self._manager or PluginManager(self, self.bench)
        self._manager.show()
        self._manager.raise_()
        return self._manager

    def set_theme(self, name: str) -> None:
        self.theme = name
        self.desk.canvas.set_colours(apply_theme(name))
        with suppress(HpstError):
            change_settings(theme=name)

    def dragEnterEvent(self, event: Any) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: Any) -> None:
        with self.banner.catching():
            self.files.open_dropped([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: Any) -> None:
        """The first request lets fits hand over their best models, and files be written. A second waits for nothing."""
        jobs = self.bench.jobs
        if not self._closing:
            self.bench.viewer.play(False)
            self.session.autosave()
            self._stop_fits(again=False)
            self._closing = True
            if self._has_work_to_keep():
                self.statusBar().showMessage("Keeping your work before closing. Close again to quit at once.")
                QTimer(self, singleShot=True, timeout=lambda: self._stop_fits(again=True)).start(_STOPPING_MILLISECONDS)
                event.ignore()
                return
        self._poller.stop()
        self._warming.stop()
        jobs.close()
        with suppress(HpstError):
            layout = self.desk.layout_text() or load_settings().layout
            change_settings(geometry=self.saveGeometry().data().hex(), layout=layout)
        self.desk.canvas.close()  # a view that is left open crashes at exit on some GPUs
        self._dispatcher.close()
        super().closeEvent(event)

    def _stop_fits(self, *, again: bool) -> None:
        for job in [job for job in self.bench.jobs.running if job.stopping == "keep best" and job.cancelled == again]:
            self.bench.jobs.stop(job)

    def _has_work_to_keep(self) -> bool:
        return any(job.stopping != "drop" for job in self.bench.jobs.running)

    def _close_when_done(self) -> None:
        if self._closing and self.isVisible() and not self._has_work_to_keep():
            self.close()

    def _turn_page(self) -> None:
        self._pages.setCurrentWidget(self.desk if self.bench.items else self.start_page)

    def _retitle(self) -> None:
        item = self.bench.viewer.item
        self.setWindowTitle(f"{item.root.name} – {_TITLE}" if item else _TITLE)

    def _announce_plugin(self, name: str) -> None:
        self.bench.said.emit(f"Loaded the plugin '{name}'")
        if self.banner.text.startswith(("The plugin", "the analysis")):
            self.banner.hide()

    def _warm_up(self) -> None:
        """Once the picture is at rest, so that the first plot comes at once."""
        if "pyqtgraph" not in sys.modules:
            self.bench.jobs.start("", lambda _: importlib.import_module("pyqtgraph"), lambda _: None)
