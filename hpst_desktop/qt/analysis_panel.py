"""Set up an analysis, and say beforehand what it will lack."""

from collections.abc import Mapping
from typing import Any

from hpst_desktop.errors import InputError
from hpst_desktop.host import host
from hpst_desktop.options import Option
from hpst_desktop.plugin.records import Analysis
from hpst_desktop.qt.run_panel import RunPanel
from hpst_desktop.qt.widgets import column, row
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.foresight import Forecast, foresee, specimen
from hpst_desktop.workbench.frames import unused_velocity
from hpst_desktop.workbench.items import Item
from hpst_desktop.workbench.jobs import Job, Lane
from hpst_desktop.workbench.predictions import Predicted
from hpst_desktop.workbench.wording import sentence


class AnalysisPanel(RunPanel):
    kind = Analysis

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._asking = Lane(bench.jobs)
        self._asked: object = None
        self._forecast = Forecast()
        parts = self.chooser, self.summary, (self._scroll, 1), self.banner, self.state, self.caution
        self.setLayout(column(*parts, row(self.run, self.stop), margin=6))

    def obstacle(self) -> str:
        return super().obstacle() or ("" if self._bench.viewer.item else "Open a data set first.")

    def subject(self) -> str:
        data = self._bench.chosen.data
        self._foresee(data)
        if self._forecast.of_one_step and len(data.steps) > 1:
            return f"On all {len(data.steps)} {'cases' if data.root.table else 'steps'} of {data.name}."
        return f"On {self._bench.described(data)}."

    def concern(self) -> str:
        """What the data lacks does not bar the run, since only the analysis knows whether it can do without."""
        chosen, content = self._bench.chosen, self._bench.viewer.content
        if content and "speed" not in content.fields:
            return "It has no velocity, which most analyses need. Data ▸ Reopen with options can name it."
        if refusal := (len(chosen.data.steps) == 1 and self._forecast.of_one_step) or self._forecast.lack:
            return sentence(self.form.reworded(refusal))
        return "" if chosen.name == self.record.name else unused_velocity(content)

    def offers(self) -> dict[str, list[str]]:
        files = (option for option in self.form.options.values() if option.names == "file")
        return super().offers() | {option.name: list(self._entries(option)) for option in files}

    def start(self, options: Mapping[str, Any]) -> Job:
        given = {name: self._entries(self.form.options[name]).get(x, x) for name, x in options.items()}
        return self._bench.analyse(self.record.name, given, self.fail)

    def _entries(self, option: Option) -> dict[str, Item]:
        """Those that it can take in place of a file. One whose default is a word wants a model's name or a model."""
        entries = self._bench.by_caption.items() if option.names == "file" else ()
        return {
            caption: item
            for caption, item in entries
            if item.data is item and (option.default is None or isinstance(item, Predicted))
        }

    def _foresee(self, data: Item) -> None:
        """Until the worker answers, nothing is said against the run."""
        name, step = self.record.name, data.nearest_step(self._bench.viewer.step)
        try:
            options = self.form.values()
        except InputError:  # it is half typed
            return
        question = name, host().provider(Analysis, name), data, set(options)
        if question == self._asked or not self.isVisible():
            return

        def ask(job: Job) -> Forecast:
            like = specimen(data.flow(step, job))
            steps = 1 if data.root.table else len(data.steps)
            return job.call(foresee, name, options, like, steps, data.root.opened().timed)

        def learn(forecast: Forecast) -> None:
            if self._asked is question:
                self._forecast = forecast

        self._asked, self._forecast = question, Forecast()
        self._asking.submit("", ask, learn, lambda _: None)
