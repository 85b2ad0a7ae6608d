"""The entries of the data list. Each knows how to make its result for a step, which blocks, and so takes a job."""

import copy
import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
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
from hpst_desktop.plugin.records import Analysis, DesignModel
from hpst_desktop.plugin.result import Result
from hpst_desktop.reading import read_series
from hpst_desktop.scenes.scales import Scales, colouring_of, drawable_fields
from hpst_desktop.workbench import cases, tasks
from hpst_desktop.workbench.jobs import Job
from hpst_desktop.workbench.wording import reworded
from hpst_desktop.worker import Callback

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

    def __init__(self, name: str, parent: "Item | None") -> None:
        self.name, self.parent = name, parent
        self.first_field: str | None = None  # that choosing it turns to; with none, the field in view stays
        self.forget()

    @property
    def lineage(self) -> list["Item"]:
        return [*(self.parent.lineage if self.parent else ()), self]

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
        if self.parent is None or not any(isinstance(member, Designed) for member in self.lineage):
            return self
        twin = copy.copy(self)
        twin.parent = self.parent.frozen()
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
        chosen, whole = self.steps if steps is None else steps, self.root.opened()
        return Series([whole.times[step] for step in chosen], lambda index: self.flow(chosen[index], job), whole.timed)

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
            return replace(own, notes=[*own.notes, str(error)])
        new = {name: values for name, values in added.fields.items() if name not in flow.field_names}
        return replace(
            added,
            numbers={**own.numbers, **added.numbers},
            units={**{name: x for name, x in added.units.items() if name not in flow.fields}, **own.units},
            notes=[*own.notes, *added.notes],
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
        super().__init__(using, parent)
        self.using, self.options, self.only_step = using, dict(options), only_step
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
        result = job.call(tasks.analyse, self.parent.series(job, steps), self.using, steps.index(step), options)
        self.first_field = next(iter(result.fields), None)
        return replace(result, notes=[reworded(str(note), declared) for note in result.notes])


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


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted model, and where it came from: a fit to an item, or a file."""

    fitted: tasks.Fitted
    data: Item | None = None
    step: int = 0
    mode: tasks.Mode = "step"
    file: Path | None = None


class Predicted(Item):
    """A model's prediction at its parent's samples, or on a grid."""

    parent: Item

    def __init__(self, parent: Item, model: Model, step: int, grid: Sequence[int] = ()) -> None:
        super().__init__(model.fitted.label + (f" on {'x'.join(map(str, grid))}" if grid else ""), parent)
        self.model, self.step, self.grid = model, step, tuple(grid)

    @property
    def is_fit(self) -> bool:
        return self.model.data is self.parent and not self.grid

    @property
    def steps(self) -> Sequence[int]:
        return self.parent.steps if self._flow_model.space.timed else [self.parent.nearest_step(self.step)]

    @property
    def scores(self) -> dict[str, Any]:
        return {name: x for name, x in self.model.fitted.scores.items() if name not in ("model", "divergence")}

    def has_truth(self, step: int) -> bool:
        """Whether the parent's flow is the one that it predicts."""
        return not self.grid

    @property
    def _flow_model(self) -> Surrogate:
        assert isinstance(self.model.fitted.surrogate, Surrogate)
        return self.model.fitted.surrogate

    def _make(self, step: int, job: Job) -> Result:
        fitted, surrogate, at = self.model.fitted, self._flow_model, self.parent.series(job, [step])
        if self.grid:
            at = replace(at, load=lambda _: surrogate.grid(self.grid))
        flow = job.call(tasks.predict, surrogate, at, 0)
        if self.is_fit and fitted.held_out is not None and step == self.model.step:
            if len(fitted.held_out) != len(flow):
                raise InputError(f"{self.root.name} has changed since {fitted.label} was fitted to it")
            flow = flow.with_fields({"held_out": fitted.held_out})
        units = dict.fromkeys(("mae", "rmse"), flow.units.velocity)
        units |= dict.fromkeys(("vorticity", "divergence"), flow.units.rate)
        return Result(self.scores, flow.fields, units=units, notes=surrogate.notes, flow=flow)


class Designed(Predicted):
    """A design model's prediction on its parent's mesh, for parameters that the user may change."""

    def __init__(
        self, parent: Item, model: Model, step: int, parameters: Mapping[str, Any] | None = None, follows: bool = True
    ) -> None:
        super().__init__(parent, model, step)
        assert isinstance(model.fitted.surrogate, DesignSurrogate)
        self.surrogate, self.follows, self._token = model.fitted.surrogate, follows, uuid.uuid4().hex
        self._spanned = False
        middle = {
            name: float(f"{(low + high) / 2:.12g}") if low < high else low
            for name, (low, high) in self.surrogate.ranges.items()
        }
        own = self.case_parameters(step) if parameters is None else parameters
        self.parameters = self.surrogate.space.parameters(own or middle)

    @property
    def table(self) -> CaseTable | None:
        """The parent's, if that has the model's parameters."""
        table = self.root.table if self.parent is self.root else None
        return table if table and set(table.names) == set(self.surrogate.ranges) else None

    @property
    def steps(self) -> Sequence[int]:
        return self.parent.steps if self.root.table else [self.parent.nearest_step(self.step)]

    def case_parameters(self, step: int) -> dict[str, float] | None:
        return cases.parameters_of(self.table, step) if self.table else None

    def parameters_at(self, step: int) -> dict[str, float]:
        """While the mesh follows the parameters, choosing another case takes that case's."""
        own = self.case_parameters(step) if self.follows and step != self.step else None
        return own or self.parameters

    def has_truth(self, step: int) -> bool:
        return self.case_parameters(step) in (None, self.parameters_at(step))

    def caption(self, step: int) -> str:
        if self.table and self.has_truth(step):
            return self.root.caption(step)
        mesh = [f"mesh of case {step}"] if self.table and self.surrogate.mesh is None else []
        return "\n".join([*cases.spelled(self.parameters_at(step)), *mesh])

    def _span_scales(self, step: int, job: Job) -> None:
        """Hold each colour range wide enough for both ends of every slider."""
        ends = [{name: end} for name, both in self.surrogate.ranges.items() for end in both if both[0] < both[1]]
        scales = Scales()
        for done, end in enumerate(ends):
            job.report("Finding the colour ranges", done, len(ends))
            result = Result(flow=replace(self._predict(step, self.parameters | end, job), fields={}))
            for name in drawable_fields(result):
                scales.widen(name, colouring_of(result, name))
        self.scales.held |= scales.held

    def _predict(self, step: int, parameters: Mapping[str, float], job: Job) -> Flow:
        token, flow = (self._token, host().provider(DesignModel, self.surrogate.model)), self.parent.flow(step, job)
        at = Series.numbered(1, lambda _: flow)
        return job.call_resident(tasks.predict_design, token, Callback(lambda: self.surrogate), at, parameters)

    def _make(self, step: int, job: Job) -> Result:
        parameters = self.parameters_at(step)
        if not (self._spanned or self.scales.held):
            self._span_scales(step, job)
        self._spanned = True
        flow = self._predict(step, parameters, job)
        if self.case_parameters(step) not in (None, parameters):  # the miss from another design is no error
            flow = replace(flow, fields={})
        units = dict.fromkeys(("vorticity", "divergence"), flow.units.rate)
        return Result(self.scores, flow.fields, units=units, notes=flow.origin.notes, flow=flow)


def prediction(parent: Item, model: Model, step: int, grid: Sequence[int] = ()) -> Predicted:
    is_design = isinstance(model.fitted.surrogate, DesignSurrogate)
    return Designed(parent, model, step) if is_design else Predicted(parent, model, step, grid)
