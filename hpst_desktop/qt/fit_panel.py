"""Set up a model, fit it, and watch it train."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QFormLayout

from hpst_desktop.designs.fitting import DEFAULT_DESIGN_MODEL
from hpst_desktop.learning.comparison import default_labels, model_label
from hpst_desktop.learning.fitting import DEFAULT_MODEL
from hpst_desktop.plugin.records import DesignModel, Model
from hpst_desktop.plugin.result import Curve
from hpst_desktop.qt.plot import Plot
from hpst_desktop.qt.run_panel import RunPanel
from hpst_desktop.qt.widgets import button, choice, column, label, refill, row, tip
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.frames import unused_velocity
from hpst_desktop.workbench.jobs import Job
from hpst_desktop.workbench.tasks import Mode

_MODES: dict[str, Mode] = {
    "random samples": "random",
    "whole regions": "blocks",
    "whole time steps": "time",
    "nothing: fit this step": "step",
    "nothing: fit all steps": "series",
}
_TABLE_MODES: dict[str, Mode] = {"whole cases": "random", "nothing: fit all cases": "series"}
_DEFAULTS = "defaults"
_MOST_LOSSES = 1000


class FitPanel(RunPanel):
    kind: type[Model | DesignModel] = Model
    verb = "Fit"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, DEFAULT_MODEL)
        self.presets, self.mode, self.training, self.losses = choice(), choice(list(_MODES)), label(), Plot()
        self.mode.setToolTip(tip("A fifth of the data is held out, and the model is scored on that."))
        self.stop.setToolTip(tip("End training, and keep the best model so far. A second click drops it."))
        self.baselines = button("Baselines", self._fit_baselines, "Fit the simple models that a surrogate has to beat.")
        self._choices = QFormLayout(verticalSpacing=4)
        self._choices.addRow("hold out", self.mode)
        self._choices.addRow("preset", self.presets)
        setting = self.chooser, self.summary, self._choices, (self._scroll, 1), self.banner, self.state, self.caution
        self.setLayout(column(*setting, row(self.run, self.baselines, self.stop), self.training, self.losses, margin=6))
        self.losses.setFixedHeight(140)
        for widget in (self.training, self.losses):
            widget.hide()
        self.presets.textActivated.connect(lambda name: self.form.set_values(self.record.presets.get(name, {})))
        self.mode.currentTextChanged.connect(lambda _: self._enable())
        self._watch = QTimer(self, interval=250, timeout=self._show_training)
        bench.viewer.changed.connect(self._suit_the_data)

    def label(self) -> str:
        """The model with its options, as `hpst compare` names it."""
        self._list_records()
        texts = {name: self.form.options[name].text(value) for name, value in self.form.values().items()}
        return model_label(self.chooser.currentText(), texts)

    def obstacle(self) -> str:
        content = self._bench.viewer.content
        if self._bench.viewer.item is None:
            return "Open a data set first."
        if content and "speed" not in content.fields:
            return "This data set has no velocity. Data ▸ Reopen with options can name it."
        return super().obstacle()

    def subject(self) -> str:
        if table := self._bench.table:
            return f"To the {len(table)} cases of {table.path.name}, over {', '.join(table.names) or 'their shapes'}."
        all_steps = self._mode in ("time", "series")
        return f"To {self._bench.fit_data.name if all_steps else self._bench.described(self._bench.fit_data)}."

    def concern(self) -> str:
        return unused_velocity(self._bench.viewer.content)

    def start(self, options: Mapping[str, Any]) -> Job:
        return self._fit([self.label()])

    @property
    def _mode(self) -> Mode:
        return (_MODES | _TABLE_MODES)[self.mode.currentText()]

    def _suit_the_data(self) -> None:
        """A table of cases has models of its own."""
        if self.kind is not (kind := DesignModel if self._bench.table else Model):
            self.kind, self._first = kind, DEFAULT_MODEL if kind is Model else DEFAULT_DESIGN_MODEL
            refill(self.mode, list(_MODES if kind is Model else _TABLE_MODES))
            self._relist()

    def _fit_baselines(self) -> None:
        of_cases = [name for name, x in self.records().items() if isinstance(x, DesignModel) and x.baseline]
        with self.banner.catching():
            self.job = self._fit(of_cases if self._bench.table else default_labels(baselines_only=True))
        self._enable()

    def _fit(self, labels: list[str]) -> Job:
        self.losses.hide()
        self._watch.start()
        return self._bench.fit(labels, self._mode, self.fail)

    def _show_record(self) -> None:
        super()._show_record()
        presets = list(self.record.presets) if isinstance(self.record, Model) else []
        refill(self.presets, [_DEFAULTS, *presets])
        for widget in (self.presets, self._choices.labelForField(self.presets)):
            widget.setVisible(bool(presets))

    def _enable(self) -> None:
        super()._enable()
        self.baselines.setEnabled(self.run.isEnabled())

    def _show_training(self) -> None:
        if (job := self.job) is None:
            return
        running, updates = job in self._bench.jobs.running, job.losses[:]
        stated = next(filter(None, (re.search(r" on (\S+)$", x) for x in {update.stage for update in updates})), None)
        parts = [(job.update.stage or "Starting") if running else ""]
        parts += [f"{job.update.done} of {job.update.total}"] * bool(running and job.update.total)
        parts += [f"loss {updates[-1].loss:.3g}"] if updates else []
        parts += [f"device: {stated[1]}"] if stated and stated[0] not in parts[0] else []
        self.training.setText(", ".join(filter(None, parts)))
        self.training.setVisible(bool(self.training.text()))
        if updates:
            places = np.arange(len(updates))[:: 1 + len(updates) // _MOST_LOSSES]
            losses = np.array([updates[place].loss for place in places], float)
            self.losses.show_curve(Curve(places + 1.0, {"loss": losses}, "step", "loss", log_y=bool(losses.min() > 0)))
            self.losses.show()
        if not running:
            self._watch.stop()
