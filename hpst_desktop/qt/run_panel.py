"""Choose one of the plugins' records, fill in its form, and run it."""

from collections.abc import Mapping
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QWidget

from hpst_desktop.errors import Cancelled, one_line
from hpst_desktop.host import host
from hpst_desktop.options import NoOptions, describe
from hpst_desktop.plugin.records import Record
from hpst_desktop.qt.option_form import OptionForm
from hpst_desktop.qt.widgets import Banner, Caution, button, choice, column, holding, label, refill, scrolling, tip
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.jobs import Job


class RunPanel(QWidget):
    kind: type[Record]
    verb = "Run"

    def __init__(self, bench: Workbench, first: str = "") -> None:
        super().__init__()
        self.job: Job | None = None
        self.chooser, self.summary, self.state, self.banner = choice(), label(), label(), Banner()
        self.form, self.caution = OptionForm(NoOptions), Caution()
        self.run, self.stop = button(self.verb, self._run), button("Stop", self._stop)
        self._bench, self._first, self._scroll = bench, first, scrolling()
        self._shown, self._typed = "", dict[str, dict[str, str]]()
        self._listed = False  # not until it is seen, since its form would delay the first picture
        self.chooser.setMaxVisibleItems(24)
        self.chooser.currentTextChanged.connect(lambda _: self._show_record())
        bench.plugins.changed.connect(self._relist)
        for event in (bench.viewer.changed, bench.jobs.changed, bench.listed):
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

    def concern(self) -> str:
        """What may keep the run from giving what the user expects."""
        return ""

    def offers(self) -> dict[str, list[str]]:
        """For the form's drop-down lists."""
        content = self._bench.viewer.content
        flow = content.result.flow if content else None
        return {"field": list(flow.field_names), "patch": list(flow.patches)} if flow else {}

    def start(self, options: Mapping[str, Any]) -> Job:
        raise NotImplementedError

    def fail(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.banner.say(self.form.reworded(one_line(error)))
            if not self.isVisible():
                self._bench.jobs.report(error)

    def showEvent(self, _: Any) -> None:
        self._enable() if self._listed else self._list_records()

    def _run(self) -> None:
        if self.run.isEnabled():
            with self.banner.catching():
                self.job = self.start(self.form.values())
            self._enable()

    def _stop(self) -> None:
        if self.job:
            self._bench.jobs.stop(self.job)

    def _relist(self) -> None:
        if self._listed:
            self._list_records()

    def _list_records(self) -> None:
        self._listed = True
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
            self.form.edited.connect(self._enable)
            self._scroll.setWidget(holding(column(self.form, None)))
            self.banner.hide()
        self._enable()

    def _enable(self) -> None:
        running, obstacle = self.job in self._bench.jobs.running, self.obstacle()
        self.run.setEnabled(not running and not obstacle)
        self.stop.setEnabled(running)
        self.state.setText(obstacle or self.subject())
        self.state.setVisible(bool(self.state.text()))
        self.caution.say("" if obstacle else self.concern())
        self.form.offer(self.offers())
