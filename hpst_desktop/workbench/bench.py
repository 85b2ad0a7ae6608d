"""The data sets and results that are open, and the actions that add to them."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from hpst_desktop.analysis import DEFAULT_ANALYSIS
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable
from hpst_desktop.errors import InputError
from hpst_desktop.host import host
from hpst_desktop.learning.model_file import load_model
from hpst_desktop.plugin.records import Analysis
from hpst_desktop.plugin.result import Result
from hpst_desktop.reading import Source
from hpst_desktop.sources import is_sample
from hpst_desktop.workbench import tasks
from hpst_desktop.workbench.events import Event
from hpst_desktop.workbench.items import Analysed, Item, Opened, Swapped
from hpst_desktop.workbench.jobs import Job, Jobs, Post
from hpst_desktop.workbench.live_plugins import LivePlugins
from hpst_desktop.workbench.predictions import Designed, Model, Predicted, prediction
from hpst_desktop.workbench.recent import remember, settled
from hpst_desktop.workbench.scripts import Script, predicting
from hpst_desktop.workbench.viewer import Viewer

Failed = Callable[[Exception], None] | None

_TRAINING = "hpst_desktop.workbench.training"


class Workbench:
    """Every action returns at once. Its work is a job, and its outcome an event."""

    def __init__(self, post: Post) -> None:
        self.listed, self.recorded, self.worked, self.said = Event(), Event(), Event(), Event()
        self.items: list[Item] = []
        self.history: list[Script] = []
        self.jobs = Jobs(post)
        self.viewer = Viewer(self.jobs)
        self.plugins = LivePlugins(self.jobs, self.record)
        self._overview = host().provider(Analysis, DEFAULT_ANALYSIS)
        self.plugins.changed.connect(self._follow_plugins)

    @property
    def chosen(self) -> Item:
        if self.viewer.item is None:
            raise InputError("open a data set first")
        return self.viewer.item

    @property
    def model(self) -> Model | None:
        """The model behind the chosen item."""
        lineage = self.viewer.item.lineage if self.viewer.item else []
        return next((item.model for item in reversed(lineage) if isinstance(item, Predicted)), None)

    @property
    def design(self) -> Designed | None:
        """The design prediction that is chosen, or that the chosen item was made from."""
        lineage = self.viewer.item.lineage if self.viewer.item else []
        return next((item for item in reversed(lineage) if isinstance(item, Designed)), None)

    @property
    def table(self) -> CaseTable | None:
        """The cases that a fit would take."""
        return data.table if self.viewer.item and isinstance(data := self.fit_data, Opened) else None

    @property
    def fit_data(self) -> Item:
        data = self.chosen.data
        return data.parent.data if isinstance(data, Predicted) else data

    @property
    def by_caption(self) -> dict[str, Item]:
        """Every entry, under a text that tells it from the others."""
        entries: dict[str, Item] = {}
        for item in self.items:
            path = " ▸ ".join(member.name for member in item.lineage)
            captions = (path if number == 1 else f"{path} ({number})" for number in count(1))
            entries[next(caption for caption in captions if caption not in entries)] = item
        return entries

    def open(
        self,
        source: Source,
        options: Mapping[str, Any] | None = None,
        step: int | None = None,
        failed: Failed = None,
        then: Callable[[Item], Any] | None = None,
    ) -> Job:
        item = Opened(source if isinstance(source, Flow | Series) else settled(source), options or {})
        first = -1 if step is None else step

        def read(job: Job) -> None:
            if not is_sample(source):
                self.plugins.wait()
            steps = len(item.opened())
            item.result(first + steps if -steps <= first < 0 else first, job)

        def show(_: None) -> None:
            if isinstance(item.source, str) and not is_sample(source):
                remember(item.source, item.options)
            self.add([item], Script(f"Open {item.name}").open(item))
            self.viewer.select(item, step=first)
            if then:
                then(item)

        return self.jobs.start(f"Reading {item.name}", read, show, failed)

    def analyse(self, using: str, options: Mapping[str, Any], failed: Failed = None) -> Job:
        """A run with the same options as an earlier one replaces that, unless something was made from it."""
        data = self.chosen.data
        item, step = Analysed(data, using, options), data.nearest_step(self.viewer.step)

        def show(_: None) -> None:
            twins = [x for x in self.items if isinstance(x, Analysed) and (x.parent, x.using) == (data, using)]
            spare = [x for x in twins if (x.options, x.inputs) == (item.options, item.inputs) and self.family(x) == [x]]
            self.items = [x for x in self.items if x not in spare]
            self._offer([item], Script(f"Analyse {data.name} with {using}").analyse(item, step), item.first_field)

        return self.jobs.start(f"Running {using}", partial(item.run, step), show, failed)

    def use_as_velocity(self) -> None:
        """Go on from the vector field in view, so that analyses and fits can work on it."""
        item = Swapped(self.chosen, self.viewer.look.field)
        self._offer([item], Script(f"Use {item.name} as the velocity").open(item), "speed")

    def fit(self, labels: Sequence[str], mode: tasks.Mode, failed: Failed = None) -> Job:
        """To the chosen data, or if that is a prediction, to the data that it was made at."""
        data, table = self.fit_data, self.table
        step = data.steps[-1] if mode in ("time", "series") and not table else data.nearest_step(self.viewer.step)
        script = Script(f"Fit {', '.join(labels)} to {data.name}").fit(data, step, labels, mode)

        def run(job: Job) -> list[tasks.Fitted]:
            if table is None:
                steps = None if mode in ("time", "series") else [step]
                return job.call(f"{_TRAINING}:fit", data.series(job, steps), labels, mode)
            with tempfile.TemporaryDirectory(prefix="hpst-", ignore_cleanup_errors=True) as scratch:
                return job.call(f"{_TRAINING}:fit_table", table, data.root.options, labels, mode, scratch)

        def show(fits: list[tasks.Fitted]) -> None:
            made = [prediction(data, Model(fitted, data, step, mode), step) for fitted in fits]
            self._offer(made, script, "speed", side_by_side=table is None)

        title = f"Fitting {labels[0] if len(labels) == 1 else f'{len(labels)} models'}"
        return self.jobs.start(title, run, show, failed, "keep best")

    def open_model(self, path: Path, ask_for_mesh: Callable[[Model], None], *, here: bool = False) -> Job:
        """Predict with a saved model at the chosen data. One with a mesh of its own takes that, unless `here`."""
        data, step = self.fit_data if self.viewer.item else None, self.viewer.step

        def load(_: Job) -> Model:
            return Model(tasks.Fitted(path.stem, load_model(path), {}), file=path.absolute())

        def use(model: Model) -> None:
            if isinstance(design := model.fitted.surrogate, DesignSurrogate) and design.mesh and not here:
                self.predict_at(model, path)
            elif data:
                self.predict(model, data, step)
            else:
                ask_for_mesh(model)

        return self.jobs.start(f"Reading {path.name}", load, use)

    def predict_at(self, model: Model, source: Path) -> Job:
        return self.open(source, then=lambda item: self.predict(model, item, item.steps[-1]))

    def predict(self, model: Model, at: Item, step: int, grid: Sequence[int] = ()) -> Job:
        item = prediction(at, model, step, grid)
        earlier = [x for x in self.items if isinstance(x, Designed) and x.model is model]
        if isinstance(item, Designed) and earlier and item.table is None:
            item.parameters = earlier[-1].parameters_at(self.viewer.outlooks[earlier[-1].root].step)

        def run(job: Job) -> None:
            at.root.opened()
            item.result(item.nearest_step(step), job)

        def show(_: None) -> None:
            self._offer([item], predicting(item, step), "speed", always=True)

        return self.jobs.start(f"Predicting with {model.fitted.label}", run, show)

    def run_tool(self, name: str, options: Mapping[str, Any], then: Callable[[Result], None], failed: Failed) -> Job:
        self.record(Script(f"Run {name}").tool(name, options))
        return self.jobs.start(f"Running {name}", lambda job: job.call(tasks.run_tool, name, options), then, failed)

    def add(self, items: Sequence[Item], script: Script | None = None) -> None:
        """What they are made from comes back if it was closed while the work ran, so that its result is not lost."""
        self.items = list(dict.fromkeys([*self.items, *(member for item in items for member in item.makings)]))
        self.listed.emit()
        if script:
            self.record(script)

    def record(self, script: Script) -> None:
        self.history.append(script)
        self.recorded.emit()

    def described(self, item: Item) -> str:
        """The item, with the step of it that work would start from."""
        which = f", {'case' if item.root.table else 'step'} {item.nearest_step(self.viewer.step)}"
        return item.name + (which if len(item.root.steps) > 1 else "")

    def family(self, item: Item) -> list[Item]:
        """The item, and all that was made from it."""
        return [other for other in self.items if item in other.makings]

    def remove(self, item: Item) -> None:
        gone = self.family(item)
        self.items = [other for other in self.items if other not in gone]
        if self.viewer.item in gone:
            self.viewer.select(item.parent or next(reversed(self.items), None))
        self.viewer.outlooks.pop(item, None)
        self.listed.emit()

    def _offer(
        self, items: Sequence[Item], script: Script, field: str | None = None, *, always: bool = False, **outlook: Any
    ) -> None:
        """List new results, and show the first unless the user has turned to another data set."""
        self.add(items, script)
        if always or self.viewer.item is None or self.viewer.item.root is items[0].root:
            self.viewer.select(items[0], field, **outlook)
        self.worked.emit()
        self.said.emit(f"Done: {script.title}")

    def _follow_plugins(self) -> None:
        """Run again what came from a plugin that has changed."""
        before, self._overview = self._overview, host().provider(Analysis, DEFAULT_ANALYSIS)
        for item in self.items:
            if before != self._overview:
                item.forget()
            if isinstance(item, Analysed) and (provider := host().provider(Analysis, item.using)):
                for member in self.family(item) if provider != item.provider else ():
                    member.forget()
                item.provider = provider
        self.viewer.refresh()
