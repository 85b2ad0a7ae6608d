"""The cases of a table, and a slider for each parameter of a model of them."""

from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from hpst_desktop.designs.table import CaseTable
from hpst_desktop.options import Option
from hpst_desktop.qt.widgets import (
    Banner,
    Caution,
    TextTable,
    button,
    column,
    holding,
    label,
    on_entry,
    row,
    scrolling,
    show_number,
    silenced,
    tip,
)
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.cases import share_of, value_at
from hpst_desktop.workbench.designing import match_case, record_design, redesign
from hpst_desktop.workbench.predictions import Designed
from hpst_desktop.workbench.viewer import Viewer

_NOTCHES = 1000


class CaseList(TextTable):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self.table: CaseTable | None = None
        self.currentCellChanged.connect(lambda case, *_: viewer.go_to(case))
        viewer.changed.connect(self._refresh)

    def _refresh(self) -> None:
        table = self._viewer.item.root.table if self._viewer.item else None
        with silenced(self):
            if table and table is not self.table:
                rows = [
                    [str(case), *(f"{value:.6g}" for value in table.values[case]), str(_short(table, case))]
                    for case in range(len(table))
                ]
                self.set_rows(rows, ["case", *table.names, "file"])
            if table and self.currentRow() != self._viewer.step:
                self.selectRow(self._viewer.step)
        self.table = table


def _short(table: CaseTable, case: int) -> object:
    file, folder = table.files[case], table.path.parent
    return file.relative_to(folder) if file.is_relative_to(folder) else file


class DesignPanel(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._scroll = bench, scrolling()
        self._design: Designed | None = None
        self.sliders: dict[str, QSlider] = {}
        self.numbers: dict[str, QLineEdit] = {}
        self.banner, self.warnings, self.geometry_note = Banner(), Caution(), label()
        self.follow = QCheckBox("Follow the mesh of the nearest case")
        self.follow.setToolTip(tip("Without this, the mesh changes only when you choose another case."))
        self.match = button("Compare with this case", self._compare, "Take its parameters, and show the error.")
        notes = self.banner, self.warnings, self.geometry_note
        self.setLayout(column((self._scroll, 1), *notes, self.follow, self.match, margin=6))
        self.follow.toggled.connect(lambda follows: self._change({}, follows=follows))
        bench.viewer.changed.connect(self._refresh)

    def _change(self, parameters: dict[str, float], follows: bool | None = None) -> None:
        with self.banner.catching():
            redesign(self._bench, parameters, follows=follows)
        self._refresh()

    def _compare(self) -> None:
        match_case(self._bench)
        self._bench.viewer.compare(True)

    def _slide(self, name: str, low: float, high: float, notch: int) -> None:
        self.numbers[name].setModified(False)
        self._change({name: value_at(notch / _NOTCHES, low, high)})

    def _enter(self, name: str) -> None:
        redesign(self._bench, {name: Option(name, float, 0.0).parse(self.numbers[name].text())})
        record_design(self._bench)

    def _build(self, design: Designed) -> None:
        self.sliders, self.numbers, parts = {}, {}, []
        for name, (low, high) in design.surrogate.ranges.items():
            slider = self.sliders[name] = QSlider(Qt.Horizontal, maximum=_NOTCHES, singleStep=10, pageStep=100)
            number = self.numbers[name] = QLineEdit(maximumWidth=90, toolTip="Any value, outside the range too.")
            slider.setEnabled(low < high)
            slider.valueChanged.connect(partial(self._slide, name, low, high))
            slider.sliderReleased.connect(partial(record_design, self._bench))
            on_entry(number, partial(self._enter, name), self.banner)
            ends = [label(f"{value:.4g}", wrap=False) for value in (low, high)]
            parts += [row((label(name), 1), number), row(ends[0], (slider, 1), ends[1])]
        self._scroll.setWidget(holding(column(*parts or [label("This model takes only the mesh.")], None)))
        self.banner.hide()

    def _refresh(self) -> None:
        design = self._bench.design
        if design and design is not self._design:
            self._build(design)
        self._design = design
        if design is None:
            return
        step = design.nearest_step(self._bench.viewer.step)
        parameters = design.parameters_at(step)
        for name, (low, high) in design.surrogate.ranges.items():
            show_number(self.numbers[name], parameters[name])
            with silenced(self.sliders[name]):
                self.sliders[name].setValue(round(_NOTCHES * share_of(parameters[name], low, high)))
        self.warnings.say("\n".join(design.surrogate.space.warnings(parameters)))
        own_meshes = design.surrogate.mesh is None
        mesh = design.root.caption(step).replace("\n", ", ") if design.root.table else design.root.name
        self.geometry_note.setText(f"A slider does not reshape the body. The geometry is the mesh of {mesh}.")
        self.geometry_note.setVisible(own_meshes)
        self.follow.setVisible(own_meshes and design.table is not None)
        self.match.setVisible(design.table is not None)
        with silenced(self.follow):
            self.follow.setChecked(design.follows)
