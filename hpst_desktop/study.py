"""What the window shows, with no Qt in it. Each change makes a new Study, so that it can be made in a thread."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from hpst_desktop.analysis import analyze
from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.errors import HpstError
from hpst_desktop.learning.comparison import compare
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series
from hpst_desktop.scenes.colours import Colouring
from hpst_desktop.showing import colouring_of

_PREDICTED = "fit: "
PREDICTED_SPEED = f"{_PREDICTED}speed"
_FIRST_FIELDS = ("speed", "divergence", "vorticity", "above_threshold")


@dataclass(frozen=True, eq=False)
class Fit:
    step: int
    scores: Mapping[str, Any]
    surrogate: Surrogate
    prediction: Flow


@dataclass(frozen=True, eq=False)
class Study:
    """A source, the step in view with its analysis, and the models fitted so far."""

    series: Series
    step: int
    result: Result
    fits: tuple[Fit, ...] = ()

    @classmethod
    def open(cls, source: Source, options: Mapping[str, Any], step: int | None = None) -> "Study":
        series = read_series(source, **options)
        step = -1 if step is None else step
        return cls(series, step % len(series), _analysed(series[step]))

    @property
    def flow(self) -> Flow:
        assert self.result.flow
        return self.result.flow

    @property
    def threshold_region(self) -> Array | None:
        return self.result.fields.get("above_threshold")

    def at_step(self, step: int) -> "Study":
        return replace(self, step=step, result=_analysed(self.series[step]))

    def field_names(self, fit: Fit | None) -> list[str]:
        names = [name for name in self.flow.field_names if name != "velocity"]
        predicted = (
            [_PREDICTED + name for name in fit.prediction.field_names if name not in ("velocity", "held_out", "solid")]
            if fit and fit.step == self.step
            else []
        )
        return list(dict.fromkeys([*(name for name in _FIRST_FIELDS if name in names), *predicted, *names]))

    def colouring(self, name: str, fit: Fit | None) -> Colouring:
        if fit is None or name in self.flow.field_names:
            return colouring_of(self.result, name)
        name = name.removeprefix(_PREDICTED)
        predicted = colouring_of(replace(self.result, flow=fit.prediction), name)
        # On the data's own scale where it has that field, so that the two can be compared.
        scale = colouring_of(self.result, name) if name in self.flow.field_names else predicted
        return replace(scale, values=predicted.values, title=_PREDICTED + predicted.title)


def fit_and_score(flow: Flow, step: int, label: str, progress: Progress) -> Fit:
    """Fit to 80% of the samples and score on the rest. The window runs this in a worker."""
    comparison = compare(flow, [label], progress=progress)
    return Fit(step, comparison["models"][0], comparison.surrogates[label], comparison.prediction(label))


def _analysed(flow: Flow) -> Result:
    try:
        return analyze(flow)
    except HpstError as error:  # a bare mesh is still worth seeing
        return Result(notes=[str(error)], flow=flow)
