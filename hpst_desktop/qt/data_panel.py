"""The list of data sets and results, and the list of the chosen one's fields."""

from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QListWidget, QTreeWidget, QTreeWidgetItem, QWidget

from hpst_desktop.formatting import shown
from hpst_desktop.qt.widgets import button, column, label, silenced, tip
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.items import Analysed, Item, Opened
from hpst_desktop.workbench.predictions import Predicted


class DataList(QTreeWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(headerHidden=True, indentation=14, contextMenuPolicy=Qt.ActionsContextMenu)
        self._bench = bench
        self.entries: dict[Item, QTreeWidgetItem] = {}
        self.currentItemChanged.connect(self._choose)
        bench.listed.connect(self._refill)
        bench.viewer.changed.connect(self._follow)

    def _choose(self, entry: QTreeWidgetItem | None, _: Any) -> None:
        for item in (item for item, known in self.entries.items() if known is entry):
            self._bench.viewer.select(item, item.first_field)

    def _refill(self) -> None:
        with silenced(self):
            self.clear()
            self.entries = {}
            for item in self._bench.items:
                caption, details = _described(item)
                self.entries[item] = QTreeWidgetItem(self.entries[item.parent] if item.parent else self, [caption])
                self.entries[item].setToolTip(0, tip(details))
            self.expandAll()
        self._follow()

    def _follow(self) -> None:
        item = self._bench.viewer.item
        if item in self.entries and self.currentItem() is not self.entries[item]:
            with silenced(self):
                self.setCurrentItem(self.entries[item])


def _described(item: Item) -> tuple[str, str]:
    if isinstance(item, Opened):
        source = item.source if isinstance(item.source, str) else "From Python"
        return item.name, "\n".join([source, *([shown(item.options)] if item.options else [])])
    if isinstance(item, Analysed):
        given = item.options | {name: other.name for name, other in item.inputs.items()}
        options = shown(given).removeprefix(f"{item.name}: ") if given else ""
        return item.name + (options and f" ({options})"), f"Analysis: {item.name}\n{options}".strip()
    if isinstance(item, Predicted):
        return item.name, f"Prediction of {item.model.fitted.label}"
    return item.name, f"The flow with {item.name} as its velocity"


class FieldList(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._viewer = viewer = bench.viewer
        self.use = button("Use as the velocity", bench.use_as_velocity, "Analyse and fit this field from here on.")
        self.names, self.summary = QListWidget(), label()
        self.setLayout(column(self.names, self.use, self.summary))
        self.use.hide()
        self.summary.setContentsMargins(4, 0, 4, 2)
        self.names.currentTextChanged.connect(viewer.show_field)
        viewer.changed.connect(self._refresh)
        for event in (viewer.changed, viewer.drawn):
            event.connect(lambda: self.use.setVisible(viewer.shows_a_vector))

    def _refresh(self) -> None:
        viewer, content = self._viewer, self._viewer.content
        if content is None and viewer.behind:
            return
        known, listed = [self.names.item(index).text() for index in range(self.names.count())], viewer.fields
        with silenced(self.names):
            if listed != known:
                self.names.clear()
                self.names.addItems(listed)
            self.names.setCurrentRow(listed.index(viewer.look.field) if viewer.look.field in listed else -1)
        self.summary.setText(content.summary if content else "")
