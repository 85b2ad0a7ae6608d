"""All that was done, as command lines and as Python."""

from qtpy.QtGui import QFontDatabase
from qtpy.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from hpst_desktop.qt.widgets import button, choice, column, copy_text, row
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.shells import SHELLS, USUAL_SHELL


class HistoryPanel(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.titles, self.language = QListWidget(), choice([*SHELLS, "Python"])
        self.code = QPlainTextEdit(readOnly=True, font=QFontDatabase.systemFont(QFontDatabase.FixedFont))
        self.copy = button("Copy", lambda: copy_text(self.code.toPlainText()))
        self.language.setMinimumContentsLength(11)
        self.language.setCurrentText(USUAL_SHELL)
        self.setLayout(row((self.titles, 1), (self.code, 2), column(self.language, self.copy, None)))
        self.titles.currentRowChanged.connect(lambda _: self._show())
        self.language.currentIndexChanged.connect(lambda _: self._show())
        bench.recorded.connect(self._add)

    def _add(self) -> None:
        self.titles.addItem(self._bench.history[-1].title)
        self.titles.setCurrentRow(self.titles.count() - 1)

    def _show(self) -> None:
        if self.titles.currentRow() >= 0:
            script, language = self._bench.history[self.titles.currentRow()], self.language.currentText()
            self.code.setPlainText(script.commands(language) if language in SHELLS else script.python())
