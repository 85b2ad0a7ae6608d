"""The entries of the data list. Each knows how to make its result for a step, which blocks, and so takes a job."""

import copy
import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.analysis import DEFAULT_ANALYSIS
from hpst_desktop.data.flow import Flow, Origin
from hpst_desktop.data.series import Series
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable
from hpst_desktop.errors import Cancelled, HpstError, InputError
from hpst_desktop.formatting import moment
from hpst_desktop.host import host
from hpst_desktop.learning.model_file import load_model
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.options import describe
from hpst_desktop.plugin.records import Analysis
from hpst_desktop.plugin.result import Result
from hpst_desktop.reading import read_series
from hpst_desktop.scenes.scales import Scales
from hpst_desktop.workbench import cases, tasks
from hpst_desktop.workbench.jobs import Job
from hpst_desktop.workbench.wording import reworded

MODEL_SUFFIX = ".hpst"
_KEPT_SAMPLES, _MOST_KEPT_STEPS = 500_000, 200


class _Recent:
    """The last few steps' results: all of a small series, so that it plays smoothly, and two of a large one."""

    def __init__(self) -> None:
        self._results: dict[int, Result] = {}
        self._lock = threading.Lock()

    def __contains__(self, step: int) -> bool:
        return step in self._results

    def get(self, step: int, make: Callable[[], Result]) -> Result:
        if known := self._results.get(step):
            return known
        with self._lock:
            result = self._results.get(step) or make()
            count = np.clip(_KEPT_SAMPLES // max(len(result.flow or ()), 1), 2, _MOST_KEPT_STEPS)
            self._results = dict([*self._results.items(), (step, result)][-count:])
        return result


class Item(ABC):
    """Steps are always counted as in the data set at the root."""

    adjustable = False  # whether sliders change its results

    def __init__(self, name: str, parent: "Item | None") -> None:
        self.name, self.parent = name, parent
        self.inputs: Mapping[str, Item] = {}  # other entries that it takes, by the option that names them
        self.first_field: str | None = None  # that choosing it turns to; with none, the field in view stays
        self.forget()

    @property
    def lineage(self) -> list["Item"]:
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def makings(self) -> list["Item"]:
        """All that it is made from, each after its own makings, and then itself."""
        direct = filter(None, [self.parent, *self.inputs.values()])
        return list(dict.fromkeys([*(member for item in direct for member in item.makings), self]))

    @property
    def root(self) -> "Opened":
        root = self.lineage[0]
        assert isinstance(root, Opened)
        return root

    @property
    def data(self) -> "Item":
        """What an analysis or a fit works on when this item is chosen."""
        return self

    @property
    @abstractmethod
    def steps(self) -> Sequence[int]:
        """Those that it has a result for. They are known once the root is prepared."""

    def nearest_step(self, step: int) -> int:
        return step if step in self.steps else self.steps[-1]

    def forget(self) -> None:
        """Drop all that was worked out, since what it came from has changed."""
        self.scales = Scales()
        self.outdate()

    def outdate(self) -> None:
        """Drop the results, and keep the colour scales."""
        self._own, self._overviews = _Recent(), _Recent()
        self.version = object()  # last, so that no thread takes an old result for this version's

    def frozen(self) -> "Item":
        """As it is now, for work that must not follow the sliders of a design."""
        if self.parent is None or not any(member.adjustable for member in self.makings):
            return self
        twin = copy.copy(self)
        twin.parent, twin.inputs = self.parent.frozen(), {name: x.frozen() for name, x in self.inputs.items()}
        twin.outdate()
        return twin

    def caption(self, step: int) -> str:
        """What tells this step from the others."""
        assert self.parent
        return self.parent.caption(step)

    def result(self, step: int, job: Job) -> Result:
        return self._own.get(step, lambda: self._make(step, job))

    def flow(self, step: int, job: Job) -> Flow:
        job.check()
        flow = self.result(step, job).flow
        assert flow is not None
        return flow

    def has_overview(self, step: int) -> bool:
        return step in self._overviews

    def overview(self, step: int, job: Job) -> Result:
        """The result, and the default analysis of its flow. The item's own fields keep their names."""
        return self._overviews.get(step, lambda: self._overview(step, job))

    def series(self, job: Job, steps: Sequence[int] | None = None) -> Series:
        whole = self.root.opened()
        chosen = self.steps if steps is None else steps
        return Series([whole.times[step] for step in chosen], lambda index: self.flow(chosen[index], job), whole.timed)

    def as_input(self, job: Job) -> Series | Surrogate:
        """What an analysis gets for an option that names this entry in place of a file."""
        return self.series(job)

    @abstractmethod
    def _make(self, step: int, job: Job) -> Result: ...

    def _overview(self, step: int, job: Job) -> Result:
        own = self.result(step, job)
        flow = own.flow
        assert flow is not None
        try:
            flow.require("velocity")
            alone = replace(self.series(job, [step]), load=lambda _: flow)
            added = job.call(tasks.analyse, alone, DEFAULT_ANALYSIS, 0, {})
        except Cancelled:
            raise
        except HpstError as error:  # a bare mesh is still worth seeing
            return replace(own, notes=_worded([*own.notes, error], DEFAULT_ANALYSIS))
        new = {name: values for name, values in added.fields.items() if name not in flow.field_names}
        return replace(
            added,
            numbers={**own.numbers, **added.numbers},
            units={**{name: x for name, x in added.units.items() if name not in flow.fields}, **own.units},
            notes=_worded([*own.notes, *added.notes], DEFAULT_ANALYSIS),
            fields={**own.fields, **new},
            flow=flow.with_fields(new),
        )


class Opened(Item):
    """A data set; a table, whose steps are its cases; or the mesh that a saved model of cases holds."""

    def __init__(self, source: str | Flow | Series, options: Mapping[str, Any]) -> None:
        path = Path(source if isinstance(source, str) else "data")
        super().__init__(
            f"{path.parent.name}/{path.name}" if "*" in path.name or path.stem in ("case", "cases") else path.name, None
        )
        self.source, self.options, self.token = source, dict(options), uuid.uuid4().hex[:12]
        self.table: CaseTable | None = None  # known once it is open
        self._series: Series | None = None
        self._opening = threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._series is not None

    @property
    def is_model_mesh(self) -> bool:
        return isinstance(self.source, str) and Path(self.source).suffix.lower() == MODEL_SUFFIX

    @property
    def steps(self) -> Sequence[int]:
        return range(len(self._series or [0]))

    def opened(self) -> Series:
        """It blocks the first time."""
        with self._opening:
            if self._series is None:
                self._series = self._read()
            return self._series

    def caption(self, step: int) -> str:
        if self.table is None:
            return moment(self.opened(), step)
        return "\n".join([f"case {step}", *cases.spelled(cases.parameters_of(self.table, step))])

    def _read(self) -> Series:
        if isinstance(self.source, str) and self.is_model_mesh:
            model, origin = load_model(self.source), Origin(self.source, files=(Path(self.source),))
            if not isinstance(model, DesignSurrogate) or model.mesh is None:
                raise InputError(f"{self.source}: this model holds no mesh")
            return Series.of(Flow(model.mesh, location=model.location, units=model.space.units, origin=origin))
        self.table = cases.table_at(self.source) if isinstance(self.source, str) else None
        return cases.series_of(self.table, self.options) if self.table else read_series(self.source, **self.options)

    def _make(self, step: int, job: Job) -> Result:
        flow = self.opened()[step]
        if self.table is None:
            return Result(notes=flow.origin.notes, flow=flow)
        origin = replace(flow.origin, files=(*flow.origin.files, self.table.path, *self.table.files))
        return Result(notes=[*self.table.notes, *origin.notes], flow=replace(flow, time=None, origin=origin))


class Analysed(Item):
    """It follows the time slider, unless it is one answer for the whole series."""

    parent: Item

    def __init__(self, parent: Item, using: str, options: Mapping[str, Any], only_step: int | None = None) -> None:
        """An option that names a file may be given another entry."""
        super().__init__(using, parent)
        self.inputs = {name: value for name, value in options.items() if isinstance(value, Item)}
        self.options = {name: value for name, value in options.items() if name not in self.inputs}
        self.using, self.only_step = using, only_step
        self.provider = host().provider(Analysis, using)
        self._may_write = False

    @property
    def data(self) -> Item:
        return self.parent

    @property
    def steps(self) -> Sequence[int]:
        return self.parent.steps if self.only_step is None else [self.parent.nearest_step(self.only_step)]

    def run(self, step: int, job: Job) -> None:
        """The run that the user asked for. No other is given the options that name files to write."""
        self._may_write = True
        try:
            self.result(step, job)
        finally:
            self._may_write = False
        self.only_step = step if job.call(tasks.spans_the_series, self.using) else None

    def has_overview(self, step: int) -> bool:
        return True

    def overview(self, step: int, job: Job) -> Result:
        return self.result(step, job)

    def _make(self, step: int, job: Job) -> Result:
        declared = describe(host().find(Analysis, self.using).options)
        outputs = [name for name, option in declared.items() if option.names == "output"]
        options = {name: value for name, value in self.options.items() if self._may_write or name not in outputs}
        alone = self.root.table and not job.call(tasks.spans_the_series, self.using)  # a case has no before and after
        steps = [step] if alone else self.parent.steps
        inputs = chain.from_iterable((name, item.as_input(job)) for name, item in self.inputs.items())
        series = self.parent.series(job, steps)
        result = job.call(tasks.analyse, series, self.using, steps.index(step), options, *inputs)
        self.first_field = next(iter(result.fields), None)
        return replace(result, notes=_worded(result.notes, self.using))


class Swapped(Item):
    """Its parent's flow with another vector field as the velocity, such as a validated or a mean one."""

    parent: Item

    def __init__(self, parent: Item, field: str) -> None:
        super().__init__(field, parent)

    @property
    def steps(self) -> Sequence[int]:
        return self.parent.steps

    def _make(self, step: int, job: Job) -> Result:
        flow = self.parent.flow(step, job)
        made = self.parent.result(step, job).fields if isinstance(self.parent, Analysed) else {}
        kept = {name: values for name, values in flow.fields.items() if name not in made}
        return Result(flow=replace(flow, velocity=flow.require(self.name), fields=kept))


def _worded(notes: Iterable[object], using: str) -> list[str]:
    analysis = host().records(Analysis).get(using)
    return [reworded(str(note), describe(analysis.options) if analysis else {}) for note in notes]
