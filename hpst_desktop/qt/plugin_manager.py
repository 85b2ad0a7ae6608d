"""The plugins, with where each comes from, its errors, and a switch."""

from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt, QUrl
from qtpy.QtGui import QDesktopServices
from qtpy.QtWidgets import QDialog, QTableWidgetItem, QWidget

from hpst_desktop.extensions.managing import plugin_rows
from hpst_desktop.host import host
from hpst_desktop.plugin.result import Result
from hpst_desktop.qt.dialogs import ask_for_text
from hpst_desktop.qt.result_view import ResultView
from hpst_desktop.qt.widgets import Banner, TextTable, button, column, row, silenced
from hpst_desktop.settings import plugin_folder
from hpst_desktop.workbench.bench import Workbench


class PluginManager(QDialog):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent, windowTitle="Plugins")
        self._bench, self._rows, self._wanted = bench, list[dict[str, str]](), ""
        self.table, self.details, self.banner = (
            TextTable(["plugin", "state", "origin", "place"]),
            ResultView(),
            Banner(),
        )
        self.new = button("New…", self.start_plugin, "Write a working analysis to your plugin folder.")
        self.edit = button("Edit", lambda: _launch(Path(self._chosen["place"])), "Saving the file reloads it.")
        self.check = button("Check", self._check, "Run the contract's checks on it.")
        others = button("Reload all", bench.plugins.reload), button("Show the folder", show_plugin_folder)
        actions = row(self.new, self.edit, self.check, None, *others, button("Close", self.accept))
        self.setLayout(column(self.banner, (self.table, 1), (self.details, 1), actions, margin=10))
        self.resize(820, 560)
        self.table.itemChanged.connect(self._switch)
        self.table.itemSelectionChanged.connect(self._describe)
        bench.plugins.changed.connect(self._refill)
        self._refill()

    def start_plugin(self) -> None:
        if name := ask_for_text(self, "New plugin", "Name", "my-physics"):
            with self.banner.catching():
                self._bench.plugins.new(name)
                self._wanted = name

    @property
    def _chosen(self) -> dict[str, str]:
        return self._rows[max(self.table.currentRow(), 0)]

    def _refill(self) -> None:
        wanted, self._wanted = self._wanted or (self._chosen["plugin"] if self._rows else ""), ""
        self._rows, cells = plugin_rows(), list[list[Any]]()
        for entry in self._rows:
            name = QTableWidgetItem(entry["plugin"])
            name.setCheckState(Qt.Unchecked if entry["state"] == "off" else Qt.Checked)
            cells.append([name, entry["state"], entry["origin"], entry["place"]])
        with silenced(self.table):
            self.table.set_rows(cells)
            self.table.selectRow(next((index for index, x in enumerate(self._rows) if x["plugin"] == wanted), 0))
        self._describe()

    def _switch(self, cell: QTableWidgetItem) -> None:
        with self.banner.catching():
            self._bench.plugins.switch(cell.text(), on=cell.checkState() == Qt.Checked)

    def _describe(self) -> None:
        name, current = self._chosen["plugin"], host()
        records = current.plugins.get(name, [])
        offers = [{"kind": type(x).__name__.lower(), "name": x.name, "summary": x.summary} for x in records]
        problem = [current.problems[name]] if name in current.problems else []
        self.details.show_result(Result(tables={"offers": offers} if offers else {}, notes=problem))
        self.edit.setEnabled(self._chosen["origin"] in ("folder", "file"))
        self.check.setEnabled(self._chosen["state"] == "on")

    def _check(self) -> None:
        self.details.show_result(Result(notes=["Checking…"]))
        self._bench.plugins.check(self._chosen["plugin"], self.details.show_result, self.banner.say)


def show_plugin_folder() -> None:
    plugin_folder().mkdir(parents=True, exist_ok=True)
    _launch(plugin_folder())


def _launch(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))
