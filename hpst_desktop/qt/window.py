"""The main window: menus, the picture, and the panels beside it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pyvistaqt import QtInteractor
from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QDockWidget,
    QFileDialog,
    QLabel,
    QMainWindow,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from hpst_desktop.host import host
from hpst_desktop.plugin.records import Sample, Writer
from hpst_desktop.qt.background import Background
from hpst_desktop.qt.field_panel import FieldPanel
from hpst_desktop.qt.fit_panel import FitPanel
from hpst_desktop.reading import Source
from hpst_desktop.scenes.scene import Scene
from hpst_desktop.scenes.surface import Surface
from hpst_desktop.study import PREDICTED_SPEED, Fit, Study
from hpst_desktop.writing import write

_TITLE = "HPST Desktop"


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__(windowTitle=_TITLE)
        self.study: Study | None = None
        self.loading, self.saving = Background(self), Background(self)
        self.plotter = QtInteractor(self, multi_samples=0, auto_update=False)
        self._scene = Scene(self.plotter)
        self.field_panel, self.fit_panel = FieldPanel(), FitPanel()
        self.message = QLabel(wordWrap=True, visible=False, textFormat=Qt.PlainText, margin=8)
        self.message.setStyleSheet("background: #fff5f5; color: #c92a2a")
        self.message.setTextInteractionFlags(Qt.TextSelectableByMouse)

        self.start_buttons: dict[str, QPushButton] = {}
        self._pages = QStackedWidget()
        self._pages.addWidget(self._start_page())
        self._pages.addWidget(self.plotter)
        centre = QVBoxLayout()
        centre.setContentsMargins(0, 0, 0, 0)
        centre.addWidget(self.message)
        centre.addWidget(self._pages, 1)
        self.setCentralWidget(QWidget())
        self.centralWidget().setLayout(centre)
        self._docks = [
            self._dock("Fields", self.field_panel, Qt.LeftDockWidgetArea),
            self._dock("Surrogate", self.fit_panel, Qt.RightDockWidgetArea),
        ]
        self._add_menus()

        for source in (self.loading, self.saving, self.fit_panel):
            source.failed.connect(self.show_error)
        self.field_panel.changed.connect(self._paint)
        self.field_panel.step_chosen.connect(self._go_to_step)
        self.fit_panel.fitted.connect(self._add_fit)
        self.fit_panel.scores.itemSelectionChanged.connect(self._refresh)
        self.fit_panel.export_button.clicked.connect(self._export_prediction)
        self.resize(1340, 730)
        self.statusBar()

    def open(self, source: Source, options: Mapping[str, Any] | None = None, step: int | None = None) -> None:
        self.statusBar().showMessage("Reading…")
        self._load(lambda: Study.open(source, options or {}, step))

    def show_error(self, text: str) -> None:
        self.statusBar().clearMessage()
        self.message.setText(text)
        self.message.show()

    def closeEvent(self, event: Any) -> None:
        if self.saving.busy:
            self.statusBar().showMessage("Still writing; close again when that is done.")
            event.ignore()
            return
        self.loading.abandon()
        self.fit_panel.end_worker()
        self.plotter.close()  # a view that is left open crashes at exit on some GPUs
        super().closeEvent(event)

    def _start_page(self) -> QWidget:
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setAlignment(Qt.AlignCenter)
        layout.addWidget(QLabel(f"<h1>{_TITLE}</h1>Open a CFD or PIV result, or try a sample."))
        actions: dict[str, Callable[[], None]] = {
            "Open a file…": self._choose_file,
            "Open a case or a folder of frames…": self._choose_folder,
        }
        for label, action in (actions | {name: partial(self.open, name) for name in host().records(Sample)}).items():
            self.start_buttons[label] = button = QPushButton(label, minimumHeight=34)
            button.clicked.connect(lambda _, action=action: action())
            layout.addWidget(button)
        return page

    def _dock(self, title: str, panel: QWidget, area: Any) -> QDockWidget:
        dock = QDockWidget(title, features=QDockWidget.DockWidgetMovable, visible=False)
        panel.setMinimumWidth(320)
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        return dock

    def _add_menus(self) -> None:
        menu = self.menuBar().addMenu("&File")
        menu.addAction("&Open file…", self._choose_file, "Ctrl+O")
        menu.addAction("Open case or &folder…", self._choose_folder, "Ctrl+Shift+O")
        samples = menu.addMenu("Open &sample")
        for name in host().records(Sample):
            samples.addAction(name, lambda name=name: self.open(name))
        menu.addSeparator()
        self._export_action = menu.addAction("&Export fields…", self._export_fields, "Ctrl+E")
        self._fit_actions = [
            menu.addAction("Export &prediction…", self._export_prediction, "Ctrl+Shift+E"),
            menu.addAction("Save &model…", self._save_model, "Ctrl+S"),
        ]
        for action in (self._export_action, *self._fit_actions):
            action.setEnabled(False)
        menu.addSeparator()
        menu.addAction("&Quit", self.close, "Ctrl+Q")
        self.menuBar().addMenu("&View").addAction("&Reset camera", self._frame, "Ctrl+0")

    def _choose_file(self) -> None:
        if path := ask_for_path(self, "Open a result", fileMode=QFileDialog.ExistingFile):
            self.open(path)

    def _choose_folder(self) -> None:
        if path := ask_for_path(self, "Open a case, or a folder of frames", fileMode=QFileDialog.Directory):
            self.open(path)

    def _load(self, make: Callable[[], Study]) -> None:
        self.loading.start(lambda: (study := make(), Surface(study.flow)), lambda made: self._show(*made))

    def _go_to_step(self, step: int) -> None:
        if self.study:
            self._load(partial(self.study.at_step, step))

    def _show(self, study: Study, surface: Surface) -> None:
        is_new = self.study is None or study.series is not self.study.series
        if is_new:
            self.fit_panel.end_worker()
        self.study = study if is_new or self.study is None else replace(study, fits=self.study.fits)
        self.setWindowTitle(f"{Path(study.flow.origin.source).name} – {_TITLE}")
        self.statusBar().clearMessage()
        self._pages.setCurrentWidget(self.plotter)
        for dock in self._docks:
            dock.show()
        self._scene.set_surface(surface)
        self._refresh()
        if is_new:
            self.plotter.enable_image_style() if study.flow.dimension == 2 else self.plotter.enable_trackball_style()
            self.loading.post(self._frame)  # once the docks have taken their room

    def _add_fit(self, fit: Fit) -> None:
        assert self.study
        self.study = replace(self.study, fits=(*self.study.fits, fit))
        self._refresh(PREDICTED_SPEED)

    def _refresh(self, field: str | None = None) -> None:
        assert self.study
        self.message.hide()
        self.fit_panel.show_study(self.study)
        self.field_panel.show_study(self.study, self.study.field_names(self.fit_panel.chosen), field)
        self._export_action.setEnabled(True)
        for action in self._fit_actions:
            action.setEnabled(self.fit_panel.chosen is not None)
        self._paint()

    def _paint(self) -> None:
        if self.study is None:
            return
        if field := self.field_panel.field:
            self._scene.paint(self.study.colouring(field, self.fit_panel.chosen))
        self._scene.outline(self.study.threshold_region if self.field_panel.region.isChecked() else None)
        self._scene.show_edges(self.field_panel.edges.isChecked() or not field)
        self.plotter.render()

    def _frame(self) -> None:
        if self.study:
            self._scene.frame(self.study.flow)
            self.plotter.render()

    def _export_fields(self) -> None:
        if self.study:
            self._save("fields.vtu", _writer_filter(), partial(write, self.study.flow))

    def _export_prediction(self) -> None:
        if fit := self.fit_panel.chosen:
            self._save("prediction.vtu", _writer_filter(), partial(write, fit.prediction))

    def _save_model(self) -> None:
        if fit := self.fit_panel.chosen:
            self._save("model.hpst", "HPST model (*.hpst)", fit.surrogate.save)

    def _save(self, suggested: str, kinds: str, save: Callable[[Path], Path]) -> None:
        if self.saving.busy:
            self.statusBar().showMessage("Still writing the last file.")
            return
        if path := ask_for_path(self, "Save", suggested, kinds, acceptMode=QFileDialog.AcceptSave):
            self.saving.start(partial(save, path), lambda _: self.statusBar().showMessage(f"Wrote {path}"))


def ask_for_path(parent: QWidget, title: str, suggested: str = "", kinds: str = "", **mode: Any) -> Path | None:
    dialog = QFileDialog(parent, title, suggested, kinds, **mode)
    dialog.setDefaultSuffix(Path(suggested).suffix)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def _writer_filter() -> str:
    patterns = (f"*{suffix}" for writer in host().records(Writer).values() for suffix in writer.suffixes)
    return f"Flow data ({' '.join(patterns)})"
