"""Choose what is drawn, and read the analysis's numbers."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QCheckBox, QLabel, QListWidget, QSlider, QVBoxLayout, QWidget

from hpst_desktop.formatting import number_rows
from hpst_desktop.qt.tables import TextTable
from hpst_desktop.study import Study


class FieldPanel(QWidget):
    changed = Signal()
    step_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.summary, self.time, self.notes = (QLabel(wordWrap=True, textFormat=Qt.PlainText) for _ in range(3))
        self.fields = QListWidget()
        self.region = QCheckBox(
            "Outline the threshold region", toolTip="Where speed exceeds its mean plus one deviation."
        )
        self.edges = QCheckBox("Show the mesh")
        self.steps = QSlider(Qt.Horizontal, pageStep=1)
        self.numbers = TextTable(["quantity", "value"])
        layout = QVBoxLayout(self)
        for widget in (
            self.summary,
            self.fields,
            self.region,
            self.edges,
            self.time,
            self.steps,
            self.numbers,
            self.notes,
        ):
            layout.addWidget(widget)
        for signal in (self.fields.currentRowChanged, self.region.toggled, self.edges.toggled):
            signal.connect(lambda _: self.changed.emit())
        self.steps.valueChanged.connect(self.step_chosen)

    @property
    def field(self) -> str | None:
        return self.fields.currentItem().text() if self.fields.currentItem() else None

    def show_study(self, study: Study, names: list[str], wanted: str | None = None) -> None:
        flow, wanted = study.flow, wanted or self.field
        invalid = f", {(~flow.valid).sum():,} invalid" if not flow.valid.all() else ""
        self.summary.setText(f"{len(flow):,} {flow.location}, {flow.dimension}D{invalid}")
        self.time.setText(f"Step {study.step}" + (f", t = {flow.time:g}" if study.series.timed else ""))
        self.numbers.set_rows(number_rows(study.result))
        self.notes.setText("\n".join([*flow.origin.notes, *study.result.notes]))
        for widget in (self.time, self.steps):
            widget.setVisible(len(study.series) > 1)
        self.blockSignals(True)
        self.steps.setRange(0, len(study.series) - 1)
        self.steps.setValue(study.step)
        self.fields.clear()
        self.fields.addItems(names)
        self.fields.setCurrentRow(names.index(wanted) if wanted in names else 0)
        self.blockSignals(False)
