"""The picture, with the panels docked around it."""

from typing import Any

from qtpy.QtCore import QByteArray, Qt
from qtpy.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from hpst_desktop.qt.analysis_panel import AnalysisPanel
from hpst_desktop.qt.canvas import Canvas
from hpst_desktop.qt.data_panel import DataList, FieldList
from hpst_desktop.qt.design_panel import CaseList, DesignPanel
from hpst_desktop.qt.display_panel import DisplayPanel
from hpst_desktop.qt.fit_panel import FitPanel
from hpst_desktop.qt.history_panel import HistoryPanel
from hpst_desktop.qt.model_table import ModelTable
from hpst_desktop.qt.probe_panel import ProbePanel
from hpst_desktop.qt.result_view import ResultView
from hpst_desktop.qt.time_bar import TimeBar
from hpst_desktop.qt.tool_panel import ProverPanel, ToolPanel
from hpst_desktop.qt.widgets import column, holding, scrolling
from hpst_desktop.settings import load_settings
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.items import Item
from hpst_desktop.workbench.predictions import Designed, Predicted

_LAYOUT_VERSION = 1


class Desk(QMainWindow):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(flags=Qt.Widget)
        self._bench = bench
        self._viewer = viewer = bench.viewer
        self.canvas, self.time_bar = Canvas(viewer), TimeBar(viewer)
        self.data, self.fields, self.display = DataList(bench), FieldList(bench), DisplayPanel(viewer)
        self.analysis, self.fit = AnalysisPanel(bench), FitPanel(bench)
        self.prover, self.tools = ProverPanel(bench), ToolPanel(bench)
        self.results, self.probe = ResultView(), ProbePanel(bench)
        self.models, self.history = ModelTable(bench), HistoryPanel(bench)
        self.cases, self.design = CaseList(viewer), DesignPanel(bench)
        self.setCentralWidget(holding(column((self.canvas, 1), self.time_bar)))
        self.centralWidget().layout().setSpacing(0)

        work = {"Display": scrolling(self.display), "Analyse": self.analysis, "Fit": self.fit, "Design": self.design}
        self._work = _tabs(work | {"Prove": self.prover, "Tools": self.tools})
        output = {"Results": self.results, "Cases": self.cases, "Probe": self.probe, "Models": self.models}
        self._output = _tabs(output | {"History": self.history})
        self.docks = [
            self._dock("Data", self.data, Qt.LeftDockWidgetArea),
            self._dock("Fields", self.fields, Qt.LeftDockWidgetArea),
            self._dock("Work", self._work, Qt.RightDockWidgetArea),
            self._dock("Output", self._output, Qt.BottomDockWidgetArea),
        ]
        self.setCorner(Qt.BottomLeftCorner, Qt.LeftDockWidgetArea)
        self.setCorner(Qt.BottomRightCorner, Qt.RightDockWidgetArea)
        self._laid_out = False

        self._item: Item | None = None
        self._marks: tuple[Any, Any] = None, None
        viewer.changed.connect(self._follow)
        bench.plugins.changed.connect(self._offer_tabs)
        self._offer_tabs()

    def reveal(self, panel: QWidget) -> None:
        """Bring a panel's tab to the front, and its dock back if that was closed."""
        for dock in (dock for dock in self.docks if dock.isAncestorOf(panel)):
            dock.show()
        self._raise(panel)

    def layout_text(self) -> str:
        """Empty until it has been seen, since its docks have no sizes before."""
        return self.saveState(_LAYOUT_VERSION).data().hex() if self._laid_out else ""

    def showEvent(self, event: Any) -> None:
        if not self._laid_out:
            stored = QByteArray.fromHex(load_settings().layout.encode())
            if not self.restoreState(stored, _LAYOUT_VERSION):
                self.reset_layout()
        self._laid_out = True

    def reset_layout(self) -> None:
        areas = Qt.LeftDockWidgetArea, Qt.LeftDockWidgetArea, Qt.RightDockWidgetArea, Qt.BottomDockWidgetArea
        for dock, area in zip(self.docks, areas, strict=True):
            dock.setFloating(False)
            self.addDockWidget(area, dock)
            dock.show()
        data, fields, work, output = self.docks
        self.resizeDocks([data, work], [195, 320], Qt.Horizontal)
        self.resizeDocks([data, fields, output], [190, 470, 185], Qt.Vertical)

    def _dock(self, title: str, panel: QWidget, area: Any) -> QDockWidget:
        dock = QDockWidget(title, objectName=title)
        dock.setWidget(panel)
        if isinstance(panel, QTabWidget):  # its tabs say enough, and height is scarce
            dock.setTitleBarWidget(QWidget())
        self.addDockWidget(area, dock)
        return dock

    def _raise(self, panel: QWidget) -> None:
        for tabs in (dock.widget() for dock in self.docks if isinstance(dock.widget(), QTabWidget)):
            for index in range(tabs.count()):
                if tabs.widget(index).isAncestorOf(panel):
                    tabs.setCurrentIndex(index)

    def _offer_tabs(self) -> None:
        for tabs, panel, wanted in (
            (self._work, self.tools, self.tools.records()),
            (self._work, self.design, self._bench.design),
            (self._output, self.cases, self.cases.table),
        ):
            if tabs.isTabVisible(tabs.indexOf(panel)) != bool(wanted):
                if tabs.currentWidget() is panel:
                    tabs.setCurrentIndex(0)
                tabs.setTabVisible(tabs.indexOf(panel), bool(wanted))

    def _follow(self) -> None:
        """Turn to the output that the user has just asked for."""
        viewer, marks = self._viewer, (self._viewer.outlook.probe, self._viewer.outlook.line)
        had_cases = self._output.isTabVisible(self._output.indexOf(self.cases))
        self._offer_tabs()
        if viewer.item is not self._item and isinstance(viewer.item, Designed):
            self._raise(self.design)
        if (
            self.cases.table
            and viewer.item
            and not viewer.item.parent
            and (viewer.item is not self._item or not had_cases)
        ):
            self._raise(self.cases)
        elif viewer.item is not self._item:
            if viewer.item and (viewer.item.parent or marks[0] is marks[1] is None):
                self._raise(self.models if isinstance(viewer.item, Predicted) and viewer.item.is_fit else self.results)
        elif any(new is not None and new is not old for new, old in zip(marks, self._marks, strict=True)):
            self.reveal(self.probe)
        if viewer.item is not self._item or viewer.content is None or viewer.content.complete or not viewer.playing:
            self.results.show_result(viewer.content.result if viewer.content else None)
        self.results.setEnabled(viewer.content is not None and viewer.content.complete)
        self._item, self._marks = viewer.item, marks


def _tabs(panels: dict[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    for title, panel in panels.items():
        tabs.addTab(panel, title)
    return tabs
