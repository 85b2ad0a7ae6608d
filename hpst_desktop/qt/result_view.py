"""Any plugin's result: its numbers, notes and tables as text, and its curves as plots."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QSplitter, QTextBrowser

from hpst_desktop.formatting import number_rows, table_rows
from hpst_desktop.plugin.result import Result
from hpst_desktop.qt.plot import Plot
from hpst_desktop.qt.widgets import choice, column, holding, refill

_MOST_ROWS = 100
_LONGEST_UNBROKEN = 20  # characters of a value


class ResultView(QSplitter):
    def __init__(self, orientation: Any = Qt.Horizontal) -> None:
        super().__init__(orientation, childrenCollapsible=False)
        self._result: Result | None = None
        self.text, self.curves, self.plot = QTextBrowser(openLinks=False), choice(), Plot()
        self._plotting = holding(column(self.curves, (self.plot, 1)))
        self.addWidget(self.text)
        self.addWidget(self._plotting)
        self._plotting.hide()
        self.setSizes([2000, 3000])
        self.curves.currentTextChanged.connect(lambda _: self._show_curve())

    def show_result(self, result: Result | None) -> None:
        if result is not self._result:
            self._result = result
            if self.isVisible():
                self._refresh()

    def showEvent(self, _: Any) -> None:
        self._refresh()

    def _refresh(self) -> None:
        result = self._result or Result()
        self._plotting.setVisible(bool(result.curves))
        refill(self.curves, list(result.curves))
        self.curves.setVisible(len(result.curves) > 1)
        self._show_curve()
        width = self.width() * (0.4 if result.curves and self.orientation() == Qt.Horizontal else 1)
        scrolled = self.text.verticalScrollBar().value()
        self.text.setHtml(_page(result, max(int(width // self._number_width(result)), 1)))
        self.text.verticalScrollBar().setValue(scrolled)

    def _number_width(self, result: Result) -> int:
        """The pixels that the longest name and its value take, so that no name is broken."""
        texts = (f"{name}MMM{value[:_LONGEST_UNBROKEN]}" for name, value in number_rows(result))
        return max(map(self.fontMetrics().horizontalAdvance, texts), default=1)

    def _show_curve(self) -> None:
        self.plot.show_curve(self._result.curves.get(self.curves.currentText()) if self._result else None)


def _page(result: Result, columns: int) -> str:
    numbers = [(f"<td style='color: gray'>{escape(name)}</td>{_cells([value])}") for name, value in number_rows(result)]
    height = -(-len(numbers) // columns)
    parts = [f"<p>{escape(note)}</p>" for note in result.notes]
    parts.insert(
        0 if len(numbers) < 6 else len(parts), _table(["".join(numbers[row::height]) for row in range(height)])
    )
    for name, rows in result.tables.items():
        headings, *body = table_rows(replace(result, tables={name: rows[:_MOST_ROWS]}), name)
        parts += [f"<p><b>{escape(name)}</b></p>", _table([_cells(headings, "color: gray"), *map(_cells, body)])]
        if len(rows) > _MOST_ROWS:
            parts.append(f"<p>And {len(rows) - _MOST_ROWS} more rows, which the command under History prints.</p>")
    return f"<style>p {{ margin: 3px 0 }} td {{ padding-right: 12px }}</style>{''.join(parts)}"


def _cells(texts: Sequence[str], style: str = "") -> str:
    return "".join(f"<td style='{style}'>{escape(text)}</td>" for text in texts)


def _table(rows: Sequence[str]) -> str:
    return f"<table cellspacing='1'>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>" if rows else ""
