"""The entries of the data list that a fitted model makes."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable
from hpst_desktop.errors import InputError
from hpst_desktop.host import host
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.plugin.records import DesignModel
from hpst_desktop.plugin.result import Result
from hpst_desktop.scenes.scales import Scales, colouring_of, drawable_fields
from hpst_desktop.workbench import cases, tasks
from hpst_desktop.workbench.items import Item
from hpst_desktop.workbench.jobs import Job
from hpst_desktop.worker import Callback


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

    def as_input(self, job: Job) -> Series | Surrogate:
        """The model of one flow is given itself, since it can be evaluated anywhere."""
        return surrogate if isinstance(surrogate := self.model.fitted.surrogate, Surrogate) else self.series(job)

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

    adjustable = True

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
