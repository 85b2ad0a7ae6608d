"""Choose one of the plugins' records, fill in its form, and run it. Analyses and tools need little more."""

from collections.abc import Mapping
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QWidget

from hpst_desktop.errors import Cancelled, one_line
from hpst_desktop.host import host
from hpst_desktop.options import NoOptions, describe
from hpst_desktop.plugin.records import Analysis, Record, Tool
from hpst_desktop.plugin.result import Result
from hpst_desktop.qt.option_form import OptionForm
from hpst_desktop.qt.result_view import ResultView
from hpst_desktop.qt.widgets import Banner, button, choice, column, holding, label, refill, row, scrolling, tip
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.jobs import Job, Lane
from hpst_desktop.workbench.tasks import refusal_of_one_step


class RunPanel(QWidget):
    kind: type[Record]
    verb = "Run"

    def __init__(self, bench: Workbench, first: str = "") -> None:
        super().__init__()
        self.job: Job | None = None
        self.chooser, self.summary, self.state, self.banner = choice(), label(), label(), Banner()
        self.form = OptionForm(NoOptions)
        self.run, self.stop = button(self.verb, self._run), button("Stop", self._stop)
        self._bench, self._first, self._scroll = bench, first, scrolling()
        self._shown, self._typed = "", dict[str, dict[str, str]]()
        self.chooser.setMaxVisibleItems(24)
        self.chooser.currentTextChanged.connect(lambda _: self._show_record())
        bench.plugins.changed.connect(self._list_records)
        for event in (bench.viewer.changed, bench.jobs.changed):
            event.connect(lambda: self._enable() if self.isVisible() else None)

    @property
    def record(self) -> Any:
        return host().records(self.kind).get(self.chooser.currentText())

    def records(self) -> Mapping[str, Record]:
        return host().records(self.kind)

    def obstacle(self) -> str:
        """Why it cannot run now."""
        return "" if self.record else f"No plugin offers any {self.kind.__name__.lower()}; see Plugins ▸ Manage."

    def subject(self) -> str:
        """What it would run on."""
        return ""

    def start(self, options: Mapping[str, Any]) -> Job:
        raise NotImplementedError

    def fail(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.banner.say(self.form.reworded(one_line(error)))
            if not self.isVisible():
                self._bench.jobs.report(error)

    def showEvent(self, _: Any) -> None:
        self._enable()

    def _run(self) -> None:
        if self.run.isEnabled():
            with self.banner.catching():
                self.job = self.start(self.form.values())
            self._enable()

    def _stop(self) -> None:
        if self.job:
            self._bench.jobs.stop(self.job)

    def _list_records(self) -> None:
        records, shown = self.records(), self.chooser.currentText()
        refill(self.chooser, list(records))
        for index, record in enumerate(records.values()):
            self.chooser.setItemData(index, tip(record.summary), Qt.ToolTipRole)
        if shown not in records:
            self.chooser.setCurrentText(self._first)
        self._show_record()

    def _show_record(self) -> None:
        """What was typed for each record is kept, through a reload of its plugin too."""
        name, declaration = self.chooser.currentText(), self.record.options if self.record else NoOptions
        self.summary.setText(self.record.summary if self.record else "")
        if (name, describe(declaration)) != (self._shown, self.form.options):
            self._typed[self._shown], self._shown = self.form.typed(), name
            self.form = OptionForm(declaration)
            self.form.set_values(self._typed.get(name, {}))
            self.form.entered.connect(self._run)
            self._scroll.setWidget(holding(column(self.form, None)))
            self.banner.hide()
        self._enable()

    def _enable(self) -> None:
        running, obstacle, content = self.job in self._bench.jobs.running, self.obstacle(), self._bench.viewer.content
        self.run.setEnabled(not running and not obstacle)
        self.stop.setEnabled(running)
        self.state.setText(obstacle or self.subject())
        self.state.setVisible(bool(self.state.text()))
        if content and (flow := content.result.flow):
            self.form.offer({"field": flow.field_names, "patch": list(flow.patches)})


class AnalysisPanel(RunPanel):
    kind = Analysis

    def __init__(self, bench: Workbench) -> None:
        self._asking, self._refusals = Lane(bench.jobs), dict[object, str]()
        super().__init__(bench)
        parts = self.chooser, self.summary, (self._scroll, 1), self.banner, self.state, row(self.run, self.stop)
        self.setLayout(column(*parts, margin=6))
        self._list_records()

    def obstacle(self) -> str:
        return super().obstacle() or ("" if self._bench.viewer.item else "Open a data set first.")

    def subject(self) -> str:
        """What the data lacks does not bar the run, since only the analysis knows whether it can do without."""
        data, content = self._bench.chosen.data, self._bench.viewer.content
        if content and "speed" not in content.fields:
            return f"{data.name} has no velocity, which most analyses need. Data ▸ Reopen with options can name it."
        if not (refusal := self._refusal_of_one_step()):
            return f"On {self._bench.described(data)}."
        if len(data.steps) == 1:
            return f"Not for {data.name}: {self.form.reworded(refusal).rstrip('.')}."
        return f"On all {len(data.steps)} {'cases' if data.root.table else 'steps'} of {data.name}."

    def _refusal_of_one_step(self) -> str:
        """A worker is asked, since it takes the plugin's code to tell. Until it answers, there is none."""
        name = self.record.name
        key = name, host().provider(Analysis, name)

        def learn(refusal: str) -> None:
            self._refusals[key] = refusal

        if key not in self._refusals and self.isVisible() and not self._asking.busy:
            self._asking.submit("", lambda job: job.call(refusal_of_one_step, name), learn, lambda _: learn(""))
        return self._refusals.get(key, "")

    def start(self, options: Mapping[str, Any]) -> Job:
        return self._bench.analyse(self.record.name, options, self.fail)


class ToolPanel(RunPanel):
    kind = Tool

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.verdict, self.result = label(), ResultView(Qt.Vertical)
        self.verdict.hide()
        parts = self.chooser, self.summary, (self._scroll, 3), self.state, row(self.run, self.stop), self.banner
        self.setLayout(column(*parts, self.verdict, (self.result, 3), margin=6))
        self._list_records()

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
