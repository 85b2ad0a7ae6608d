"""Set up a model, fit it in a worker process, and list the scores."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import (
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from hpst_desktop.errors import InputError
from hpst_desktop.host import host
from hpst_desktop.learning.comparison import model_label
from hpst_desktop.learning.fitting import DEFAULT_MODEL
from hpst_desktop.plugin.records import Model
from hpst_desktop.progress import Update
from hpst_desktop.qt.background import Background
from hpst_desktop.qt.option_form import OptionForm
from hpst_desktop.qt.tables import TextTable
from hpst_desktop.study import Fit, Study, fit_and_score
from hpst_desktop.worker import Worker

_DEFAULTS = "defaults"


class FitPanel(QWidget):
    fitted = Signal(object)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._study: Study | None = None
        self.worker: Worker | None = None
        self._background = Background(self)
        self._background.failed.connect(self._fail)

        self.models, self.presets = QComboBox(), QComboBox()
        self._scroll = QScrollArea(widgetResizable=True, frameShape=QFrame.NoFrame)
        self.fit_button = QPushButton("Fit", toolTip="Fit to 80% of the samples, and score on the rest.")
        self.stop_button = QPushButton("Stop", toolTip="End training, and keep the best model so far.")
        self.export_button = QPushButton("Export prediction…")
        self.progress = QProgressBar(visible=False)
        self.notes = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        self.scores = TextTable(["R²", "RMSE", "fit [s]", "model"])

        choices, buttons, layout = QFormLayout(), QHBoxLayout(), QVBoxLayout(self)
        choices.addRow("model", self.models)
        choices.addRow("preset", self.presets)
        buttons.addWidget(self.fit_button)
        buttons.addWidget(self.stop_button)
        layout.addLayout(choices)
        layout.addWidget(self._scroll, 3)
        layout.addLayout(buttons)
        layout.addWidget(self.progress)
        layout.addWidget(self.scores, 1)
        layout.addWidget(self.notes)
        layout.addWidget(self.export_button)

        self.models.addItems(host().records(Model))
        self.models.setCurrentText(DEFAULT_MODEL)
        self.models.currentTextChanged.connect(self._show_model)
        self.presets.textActivated.connect(self._apply_preset)
        self.fit_button.clicked.connect(self._start)
        self.stop_button.clicked.connect(lambda: self.worker and self.worker.cancel())
        self._show_model(self.models.currentText())
        self._enable()

    @property
    def form(self) -> OptionForm:
        return self._scroll.widget()

    @property
    def chosen(self) -> Fit | None:
        fits = self._study.fits if self._study else ()
        return fits[self.scores.currentRow()] if 0 <= self.scores.currentRow() < len(fits) else None

    def show_study(self, study: Study) -> None:
        known, self._study = self._study.fits if self._study else None, study
        if study.fits is not known:
            rows = [fit.scores for fit in study.fits]
            self.scores.blockSignals(True)
            self.scores.set_rows(
                [[f"{x['r2']:.5f}", f"{x['rmse']:.3g}", f"{x['fit_seconds']:.1f}", x["model"]] for x in rows]
            )
            self.scores.setCurrentCell(len(rows) - 1, 0)
            self.scores.blockSignals(False)
        self._enable()

    def end_worker(self) -> None:
        self._background.abandon()
        if self.worker:
            self.worker.close()
        self.worker = None
        self._enable()

    def _show_model(self, name: str) -> None:
        model = host().find(Model, name)
        self.models.setToolTip(model.summary)
        self._scroll.setWidget(OptionForm(model.options))
        self.presets.clear()
        self.presets.addItems([_DEFAULTS, *model.presets])

    def _apply_preset(self, name: str) -> None:
        self.form.set_values(host().find(Model, self.models.currentText()).presets.get(name, {}))

    def _start(self) -> None:
        assert self._study
        try:
            label = model_label(self.models.currentText(), self.form.changed_values())
        except InputError as error:
            self.failed.emit(str(error))
            return
        arguments = self._study.flow, self._study.step, label
        self.worker = worker = Worker()
        self._show_progress(Update("Starting"))

        def listener(update: Update) -> None:
            self._background.post(self._show_progress, update)

        self._background.start(lambda: worker.call(fit_and_score, *arguments, listener=listener), self._finish)
        self._enable()

    def _show_progress(self, update: Update) -> None:
        self.progress.setRange(0, update.total)
        self.progress.setValue(update.done)
        self.progress.setFormat(update.stage + ("" if update.loss is None else f", loss {update.loss:.3g}"))

    def _finish(self, fit: Fit) -> None:
        self.end_worker()
        self.fitted.emit(fit)

    def _fail(self, message: str) -> None:
        self.end_worker()
        self.failed.emit(message)

    def _enable(self) -> None:
        running = self.worker is not None
        self.fit_button.setEnabled(not running and self._study is not None and self._study.flow.velocity is not None)
        self.stop_button.setEnabled(running)
        self.progress.setVisible(running)
        self.export_button.setEnabled(self.chosen is not None)
        self.notes.setText("\n".join(self.chosen.surrogate.notes) if self.chosen else "")
