"""Small widgets that several panels use. None of them takes its text for markup."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QAbstractItemView,
    QAction,
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from hpst_desktop.errors import HpstError, one_line

Part: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""Of a row or a column: with its share of the spare room, or None for empty room."""


def label(text: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(text, textFormat=Qt.PlainText, wordWrap=wrap, textInteractionFlags=Qt.TextSelectableByMouse)
    if wrap:  # a long path must not widen the panel
        policy = made.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Ignored)
        made.setSizePolicy(policy)
    return made


class Caution(QLabel):
    """Text that the user should see before going on. With none, it takes no room."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.PlainText, wordWrap=True, visible=False, styleSheet="color: #e67700")

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


def tip(text: str) -> str:
    """A tooltip that shows the text as it is, wrapped."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def button(text: str, action: Callable[[], Any], about: str = "") -> QPushButton:
    made = QPushButton(text.replace("&", "&&"), toolTip=tip(about), autoDefault=False)
    made.clicked.connect(lambda: action())
    return made


def choice(items: Sequence[str] = (), *, editable: bool = False) -> QComboBox:
    box = QComboBox(editable=editable, minimumContentsLength=6)
    box.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(items)
    return box


def refill(box: QComboBox, items: Sequence[str]) -> None:
    """Change what a box offers, and keep what it shows where that can be."""
    if list(items) != [box.itemText(index) for index in range(box.count())]:
        with silenced(box):
            text = box.currentText()
            box.clear()
            box.addItems(items)
            box.setCurrentText(text)


def row(*parts: Part) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts)


def column(*parts: Part, margin: int = 0) -> QVBoxLayout:
    layout = _filled(QVBoxLayout(), parts)
    layout.setContentsMargins(*[margin] * 4)
    return layout


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(widget: QWidget | None = None) -> QScrollArea:
    area = QScrollArea(widgetResizable=True, frameShape=QFrame.NoFrame)
    if widget:
        area.setWidget(widget)
    return area


def show_number(editor: QLineEdit, value: float, digits: int = 6) -> None:
    """Unless the user is typing there."""
    if not editor.isModified():
        editor.setText(f"{value:.{digits}g}")
        editor.setCursorPosition(0)


def on_entry(editor: QLineEdit, act: Callable[[], None], banner: "Banner") -> None:
    """Act on what the user has typed, once that is finished."""

    def finish() -> None:
        if editor.isModified():
            editor.setModified(False)
            with banner.catching():
                act()

    editor.editingFinished.connect(finish)


def copy_text(text: str) -> None:
    QApplication.clipboard().setText(text)


def copy_rows(rows: Iterable[Iterable[object]]) -> None:
    """For pasting into a spreadsheet, which must take no name for a formula."""
    copy_text("".join("\t".join(map(_cell, cells)) + "\n" for cells in rows))


def _cell(value: object) -> str:
    text = " ".join(str(value).split())
    return f"'{text}" if text.startswith(tuple('-=+@"')) and not re.fullmatch(r"-[\d.]+(e[-+]?\d+)?", text) else text


@contextmanager
def silenced(*widgets: QWidget) -> Iterator[None]:
    """For showing the workbench's state in controls, without that being taken for the user's input."""
    before = [widget.blockSignals(True) for widget in widgets]
    try:
        yield
    finally:
        for widget, blocked in zip(widgets, before, strict=True):
            widget.blockSignals(blocked)


def _filled(layout: QBoxLayout, parts: Sequence[Part]) -> Any:
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        content, stretch = part if isinstance(part, tuple) else (part, 0)
        if content is None:
            layout.addStretch(1)
        else:
            (layout.addLayout if isinstance(content, QLayout) else layout.addWidget)(content, stretch)
    return layout


class Banner(QFrame):
    """Says what went wrong, without taking the window away from the user."""

    def __init__(self) -> None:
        super().__init__(visible=False, objectName="banner")
        self.setStyleSheet("#banner { background: rgba(250, 82, 82, 16%); border-left: 3px solid #fa5252 }")
        self._text = label()
        self.setLayout(
            row((self._text, 1), QToolButton(text="×", autoRaise=True, toolTip="Dismiss", clicked=self.hide))
        )
        self.layout().setContentsMargins(10, 4, 2, 4)

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self._text.text()

    def say(self, problem: str | BaseException) -> None:
        text = problem if isinstance(problem, str) else one_line(problem)
        self._text.setText(text[:700])
        self.setToolTip(tip(text))
        self.setVisible(bool(text))

    @contextmanager
    def catching(self) -> Iterator[None]:
        self.hide()
        try:
            yield
        except (HpstError, OSError) as error:
            self.say(error)


class TextTable(QTableWidget):
    def __init__(self, headings: Sequence[str] = ()) -> None:
        super().__init__(0, len(headings), showGrid=False, alternatingRowColors=True, wordWrap=False)
        self.setHorizontalHeaderLabels(headings)
        self.setEditTriggers(QAbstractItemView.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectRows)
        self.setSelectionMode(QAbstractItemView.SingleSelection)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignLeft)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.setContextMenuPolicy(Qt.ActionsContextMenu)
        self.addAction(QAction("Copy the table", self, triggered=self._copy))

    def set_rows(self, rows: Sequence[Sequence[str | QTableWidgetItem]], headings: Sequence[str] = ()) -> None:
        self.setRowCount(0)
        if headings:
            self.setColumnCount(len(headings))
            self.setHorizontalHeaderLabels(headings)
        self.setRowCount(len(rows))
        for index, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                self.setItem(index, place, QTableWidgetItem(cell) if isinstance(cell, str) else cell)
        for place in range(self.columnCount() - 1):
            self.setColumnWidth(
                place, max(self.sizeHintForColumn(place) + 12, self.horizontalHeader().sectionSizeHint(place))
            )

    def rows(self) -> list[list[str]]:
        cells = ([self.item(index, place) for place in range(self.columnCount())] for index in range(self.rowCount()))
        return [[cell.text() if cell else "" for cell in line] for line in cells]

    def _copy(self) -> None:
        headings = (self.model().headerData(place, Qt.Horizontal) for place in range(self.columnCount()))
        copy_rows([headings, *self.rows()])
