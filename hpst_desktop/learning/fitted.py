"""What the models of one flow and of many cases have in common, once they are fitted."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow, Location, Origin
from hpst_desktop.data.frame import Frame
from hpst_desktop.data.units import Units
from hpst_desktop.host import blaming, call, host
from hpst_desktop.options import build
from hpst_desktop.plugin.models import FACT
from hpst_desktop.plugin.records import DesignModel, Model, resolve
from hpst_desktop.progress import Progress


class AnySpace(Protocol):
    @property
    def frame(self) -> Frame: ...
    @property
    def units(self) -> Units: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedModel:
    """Plain data. The model's own code, and torch with it, is imported only for the first prediction."""

    record_type: ClassVar[type[Model] | type[DesignModel]]

    model: str
    options: Mapping[str, Any]
    arrays: Mapping[str, Array]
    space: AnySpace
    location: Location
    provenance: Mapping[str, Any]
    files: tuple[Path, ...] = ()  # that it was fitted to or loaded from; no output may replace one

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def notes(self) -> list[str]:
        """What the model decided about the data, in words."""
        return str(self.provenance.get("note", "")).splitlines()

    def save(self, path: str | os.PathLike[str]) -> Path:
        from hpst_desktop.learning.model_file import save_model

        return save_model(self, path)

    @property
    def _record(self) -> Model | DesignModel:
        return host().find(self.record_type, self.model)

    @cached_property
    def _predictor(self) -> Callable[..., Any]:
        return call(self._record.restore, self.arrays, options=build(self._record.options, self.options))

    def _places(self, at: Flow) -> Flow:
        """A bare mesh has no samples of its own, so it gets them where the training data had them."""
        location = self.location if at.mesh.cells is not None and at.velocity is None else at.location
        solid = at.solid if location == at.location else None
        return Flow(at.mesh, location=location, solid=solid, units=at.units, origin=at.origin)

    def _prediction(self, places: Flow, predicted: Mapping[str, Array], truth: Flow | None) -> Flow:
        """The model's output in the file's axes, blank in solids. If `truth` has velocity, `error` is the miss."""
        named, units, solid = dict(predicted), self.space.units, places.solid
        velocity = self._to_world(named.pop("velocity"))
        if truth is not None and truth.velocity is not None:
            ours, theirs = units.metres_per_second, truth.units.metres_per_second
            known = three_wide(truth.velocity) * (theirs / ours if ours and theirs else 1)
            named["error"] = np.linalg.norm(three_wide(velocity) - known, axis=1)
        if solid is not None and solid.any():
            named = {name: _blanked(values, solid) for name, values in named.items()}
        flow = replace(
            places,
            velocity=velocity,
            pressure=named.pop("pressure", None),
            fields=named,
            solid=None,
            units=replace(units, length=places.units.length or units.length),
            origin=Origin(f"{self.model} on {places.origin.source}", files=(*self.files, *places.origin.files)),
        )
        return flow if solid is None else flow.masked(solid, "solid", solid=True)

    def _to_world(self, velocity: Array) -> Array:
        in_plane = self.space.frame.axis_names == "xy" and velocity.shape[1] == 2
        return velocity if in_plane else self.space.frame.to_world(velocity)


def run_fit(
    record: Model | DesignModel, data: Any, options: Any, progress: Progress, **offered: Any
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The model's arrays, and the part of the provenance that every fit has. Ctrl-C ends training early."""
    with blaming(record):
        function = resolve(record.fit)  # imported first, so that the fit time is the fit's alone
        started = time.perf_counter()
        with progress.cancelled_by_interrupt():
            fitted = call(function, data, options=options, progress=progress, **offered)
        arrays = {name: np.asarray(values) for name, values in fitted.items()}
        facts = {name.removeprefix(FACT): arrays.pop(name).item() for name in list(arrays) if name.startswith(FACT)}
    return arrays, {
        **facts,
        "fit_seconds": time.perf_counter() - started,
        "stopped_early": progress.cancelled,
        "hpst_version": version("hpst-desktop"),
    }


def _blanked(values: Array, rows: Array) -> Array:
    blank = values.copy()
    blank[rows] = np.nan if values.dtype.kind == "f" else 0
    return blank
