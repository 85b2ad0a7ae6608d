"""Say what a file does not: its columns, arrays and units. The preview follows every change."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QWidget

from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.units import METRES
from hpst_desktop.plugin.result import Result
from hpst_desktop.qt.option_form import OptionForm
from hpst_desktop.qt.result_view import ResultView
from hpst_desktop.qt.widgets import Banner, TextTable, choice, column, label, row, scrolling, silenced
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.jobs import Lane
from hpst_desktop.workbench.preview import Preview, preview

_ARRAYS = ("velocity", "pressure", "density_array")
_UNITS = {"length_unit": [*METRES, "px"], "velocity_unit": ["m/s", "cm/s", "mm/s", "px/frame"]}
_ROLES = ("_", "x", "y", "z", "t", "u", "v", "w", "p")


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, bench: Workbench, source: str, options: Mapping[str, Any]) -> None:
        super().__init__(parent, windowTitle=f"Import {Path(source).name}")
        self._bench, self._source, self._lane = bench, source, Lane(bench.jobs)
        self.roles: list[QComboBox] = []
        self.table, self.facts, self.banner = TextTable(), ResultView(), Banner()
        self._hint = label("Choose or type each column's name. _ skips a column.")
        self.form = OptionForm(ReadOptions, [*_ARRAYS, *_UNITS])
        self.form.set_values(options)
        self.form.offer(_UNITS)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.Open | QDialogButtonBox.Cancel, accepted=self._open, rejected=self.reject
        )
        self.open_button = self.buttons.button(QDialogButtonBox.Open)
        lower = row((scrolling(self.form), 2), (column(self.banner, (self.facts, 1)), 3))
        self.setLayout(column(self._hint, (self.table, 2), (lower, 4), self.buttons, margin=10))
        for widget in (self._hint, self.table):
            widget.hide()
        self.table.horizontalHeader().hide()
        self._settling = QTimer(self, singleShot=True, interval=250, timeout=self._read)
        self.form.edited.connect(self._wait)
        self.finished.connect(lambda _: self._lane.clear())
        self.setAttribute(Qt.WA_DeleteOnClose)
        self.resize(860, 620)
        self._read()

    def _wait(self) -> None:
        self.open_button.setEnabled(False)
        self._settling.start()

    def _read(self) -> None:
        self.open_button.setEnabled(False)
        with self.banner.catching():
            work = partial(preview, self._source, self.form.values())
            self._lane.submit("Reading a preview", lambda _: work(), self._show, self.banner.say)

    def _show(self, seen: Preview) -> None:
        self.banner.say(self.form.reworded(seen.problem))
        self.facts.show_result(Result(dict(seen.facts), notes=list(map(self.form.reworded, seen.notes))))
        if seen.arrays:
            self.form.offer(dict.fromkeys(_ARRAYS, seen.arrays))
        self.open_button.setEnabled(not (seen.problem or self._settling.isActive() or self._lane.waiting))
        if seen.rows and not self.roles:
            self._show_table(*seen.rows)
        given = self.form.typed().get("columns", "").split(",")
        for box, name in zip(self.roles, given if len(given) == len(self.roles) else (), strict=False):
            if not box.hasFocus():
                with silenced(box):
                    box.setCurrentText(name.strip())

    def _show_table(self, header: list[str], *rows: list[str]) -> None:
        self.table.set_rows([[], *rows], header)
        self.table.setRowHeight(0, self.fontMetrics().height() + 12)
        for place, name in enumerate(header):
            self.roles.append(
                box := choice(list(dict.fromkeys([name.replace(",", " ") or "_", *_ROLES])), editable=True)
            )
            box.setCompleter(None)
            box.currentTextChanged.connect(self._name_columns)
            self.table.setCellWidget(0, place, box)
            self.table.setColumnWidth(place, max(self.table.columnWidth(place), 84))
        self.table.horizontalHeader().setStretchLastSection(False)
        for widget in (self._hint, self.table):
            widget.show()

    def _name_columns(self, _: str) -> None:
        self.form.editors["columns"].setText(",".join(box.currentText().replace(",", " ") or "_" for box in self.roles))

    def _open(self) -> None:
        self._bench.open(self._source, self.form.values())
        self.accept()
