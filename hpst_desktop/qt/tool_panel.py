"""The plugins' tools, and the prover, whose results need no data and stay in the panel."""

from collections.abc import Mapping
from typing import Any

from qtpy.QtCore import Qt

from hpst_desktop.host import host
from hpst_desktop.plugin.records import Record, Tool
from hpst_desktop.plugin.result import Result
from hpst_desktop.qt.result_view import ResultView
from hpst_desktop.qt.run_panel import RunPanel
from hpst_desktop.qt.widgets import column, label, row
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.jobs import Job


class ToolPanel(RunPanel):
    kind = Tool

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.verdict, self.result = label(), ResultView(Qt.Vertical)
        self.verdict.hide()
        parts = (
            self.chooser,
            self.summary,
            (self._scroll, 3),
            self.state,
            self.caution,
            row(self.run, self.stop),
            self.banner,
        )
        self.setLayout(column(*parts, self.verdict, (self.result, 3), margin=6))

    def records(self) -> Mapping[str, Record]:
        return {name: tool for name, tool in super().records().items() if name != "prove"}

    def start(self, options: Mapping[str, Any]) -> Job:
        self.answer(None)
        return self._bench.run_tool(self.record.name, options, self.answer, self.fail)

    def answer(self, result: Result | None) -> None:
        self.result.show_result(result)


class ProverPanel(ToolPanel):
    verb = "Prove"
    _COLOURS = {"proved": "#2f9e44", "refuted": "#e03131"}  # noqa: RUF012

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chooser.hide()

    def records(self) -> Mapping[str, Record]:
        return {name: tool for name, tool in host().records(Tool).items() if name == "prove"}

    def answer(self, result: Result | None) -> None:
        super().answer(result)
        verdict = str(result.numbers.get("verdict", "")) if result else ""
        self.verdict.setText(verdict)
        self.verdict.setStyleSheet(
            f"font-size: 17px; font-weight: bold; color: {self._COLOURS.get(verdict, '#e67700')}"
        )
        self.verdict.setVisible(bool(verdict))
