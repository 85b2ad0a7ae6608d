"""Evaluate terms at the samples of a flow. A component is an array, or a number if it is the same everywhere."""

from collections import deque
from fractions import Fraction

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, Progress, Series
from hpst_prover.calculator.quantities import dimension_of, quantities
from hpst_prover.language import tensors
from hpst_prover.language.evaluation import Evaluator
from hpst_prover.language.terms import AXES, SORTS, Term

_ELEMENTWISE = {"abs": np.abs, "max": np.maximum, "min": np.minimum}
_ELEMENTWISE |= {"sqrt": np.sqrt, "exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos}
_GRADIENTS_KEPT = 12
_ROUNDING = 1e-7  # relative; a double eigenvalue splits by the square root of the machine's precision


class Steps:
    """The steps of a series that time derivatives have reached."""

    def __init__(self, series: Series, step: int, flow: Flow, progress: Progress) -> None:
        self.series, self.progress = series, progress
        self.times = np.array(series.times) / (flow.units.period or 1)  # in the velocity's own unit of time
        self.first = Samples(flow, step, self)
        self._loaded = {step: self.first}

    def __getitem__(self, step: int) -> "Samples":
        if step not in self._loaded:
            flow, own = self.series[step], self.first.flow
            if flow.mesh is not own.mesh and not np.array_equal(flow.positions, own.positions):
                raise InputError(f"dt needs the same samples in each step, but those of step {step} differ")
            self._loaded[step] = Samples(flow, step, self)
        return self._loaded[step]

    def time_weights(self, step: int) -> dict[int, float]:
        """The derivative of the parabola through the three nearest steps, however they are spaced."""
        if len(self.series) == 1:
            raise InputError("dt needs a time series, and this is a single step; for a steady flow, leave the term out")
        if not self.series.timed:
            raise InputError("dt needs the times of the steps, and this series only numbers them")
        first = max(0, min(step - 1, len(self.series) - 3))
        offsets = self.times[first : first + 3] - self.times[step]
        if len(set(offsets)) < len(offsets):
            raise InputError("dt needs distinct times, and two steps have the same")
        scale = np.abs(offsets).max()
        return dict(enumerate(np.linalg.inv(np.vander(offsets / scale, increasing=True))[1] / scale, first))


class Samples(Evaluator[Array]):
    def __init__(self, flow: Flow, step: int, steps: Steps) -> None:
        super().__init__(dimension_of(flow))
        self.flow, self._step, self._steps = flow, step, steps
        self._quantities = quantities(flow)
        self._kept: dict[Term, list[Array]] = {}  # the variables, and the time derivatives
        self._gradients = deque[tuple[Array, Array]](maxlen=_GRADIENTS_KEPT)

    def stacked(self, entries: list[Array]) -> Array:
        """Shape (N, components)."""
        return np.column_stack([np.broadcast_to(x, len(self.flow)) for x in entries])

    def evaluate(self, term: Term) -> list[Array]:
        self._steps.progress.check()
        if not (term.head == "dt" and term.operands):
            return super().evaluate(term)
        if term not in self._kept:
            weights = self._steps.time_weights(self._step)
            values = np.stack([self.stacked(self._steps[step].evaluate(term.operands[0])) for step in weights], -1)
            # From differences, so that what does not change gives exactly 0.
            self._kept[term] = list(((values - values[..., :1]) @ list(weights.values())).T)
        return self._kept[term]

    def constant(self, value: Fraction) -> Array:
        try:
            return np.array(float(value))
        except OverflowError:
            raise InputError("a number in the expression is too large for floating point") from None

    def variable(self, term: Term) -> list[Array]:
        if term not in self._kept:
            columns = self._columns(term.head)
            masked = columns[0] if len(columns) == 1 else np.where(self.flow.valid, columns.T, np.nan)
            self._kept[term] = list(masked)
        return self._kept[term]

    def reciprocal(self, x: Array, term: Term) -> Array:
        return np.where(x == 0, np.nan, 1 / x)

    def derivative(self, x: Array, axis: int) -> Array:
        if axis >= self.flow.dimension:
            raise InputError("an axisymmetric flow has no dz; grad, div, curl and lap hold the terms around the axis")
        if not np.ndim(x):
            return np.array(0.0)
        gradient = next((gradient for known, gradient in self._gradients if known is x), None)
        if gradient is None:
            self._gradients.append((x, gradient := self.flow.gradient(x)))
        return gradient[:, axis]

    def function(self, term: Term, values: list[list[Array]]) -> list[Array]:
        x, y = values[0][0], values[-1][0]
        if term.head == "threshold":
            return [np.heaviside(x - y, 0)]
        if term.head == "norm":
            return [np.sqrt(tensors.dot(values[0], values[0]))]
        if term.head in _ELEMENTWISE:
            found = _ELEMENTWISE[term.head](*(operand[0] for operand in values))
            return [np.where(np.isfinite(found), found, np.nan)]
        A = self.stacked(values[0]).reshape(-1, self.dimension, self.dimension)
        return list(_eigen(A, vectors=term.head == "eigenvectors").reshape(len(A), -1).T)

    def operate(self, term: Term, values: list[list[Array]]) -> list[Array]:
        if not (self.flow.axis and term.head in ("grad", "div", "curl", "vorticity", "lap")):
            return super().operate(term, values)
        X = self.stacked(values[0]).reshape(-1, *[3] * SORTS.index(term.operands[0].sort))
        G = self._gradient_around_axis(X)
        if term.head in ("div", "lap"):
            G = np.einsum("...jj", self._gradient_around_axis(G) if term.head == "lap" else G)
        elif term.head != "grad":
            G = np.column_stack([G[:, k, j] - G[:, j, k] for j, k in tensors.cyclic_pairs(3)])
        return list(G.reshape(len(X), -1).T)

    def _gradient_around_axis(self, X: Array) -> Array:
        """Of a tensor field that turns with the axis: a step around it turns each index, at the rate 1 / r."""
        axis = self.flow.axis
        assert axis
        radial, radii = np.append(axis.radial, 0), axis.radii(self.flow.coordinates).reshape(-1, *[1] * (X.ndim - 1))
        planar = self.flow.gradient(X.reshape(len(X), -1)).reshape(*X.shape, 2)
        over_radius = np.where(np.abs(radii) <= 1e-9 * np.abs(radii).max(), planar @ axis.radial, X / radii)
        turn = np.outer([0, 0, 1], radial) - np.outer(radial, [0, 0, 1])
        around = sum((np.moveaxis(np.tensordot(turn, over_radius, (1, k)), 0, k) for k in range(1, X.ndim)), 0 * X)
        return np.concatenate([planar, around[..., None]], axis=-1)

    def _columns(self, name: str) -> Array:
        if name in ("pi", "t"):
            if name == "t" and not self._steps.series.timed:
                raise InputError("t is not known: the source states no time")
            return np.array([[np.pi if name == "pi" else self._steps.times[self._step]]])
        if name in list(AXES[: self.flow.dimension]):
            return self.flow.coordinates[:, [AXES.index(name)]].astype(float)
        if name == "z":
            raise InputError("an axisymmetric flow has no z: x and y lie in its plane")
        if name not in self._quantities:
            raise InputError(f"step {self._step} has no field '{name}'")
        return self._quantities[name].load()


def _eigen(A: Array, *, vectors: bool) -> Array:
    """As the prover defines them, and NaN where it does not."""
    found, finite = np.full(A.shape, np.nan), np.isfinite(A).all(axis=(1, 2))
    A = A[finite]
    if np.array_equal(A, A.mT):
        values, columns = np.linalg.eigh(A)
        defined = np.ones(len(A), bool)
    else:
        values, columns = np.linalg.eig(A)
        slack = _ROUNDING * np.abs(A).max(axis=(1, 2))
        defined = np.abs(values.imag).max(axis=1) <= slack
        if vectors:
            defined &= np.diff(np.sort(values.real)).min(axis=1) > slack
    order = np.argsort(-values.real)[:, None]
    if vectors:
        columns = np.take_along_axis(columns.real, order, 2)
        ordered = columns * np.sign(np.take_along_axis(columns, np.abs(columns).argmax(axis=1, keepdims=True), 1))
    else:
        ordered = np.take_along_axis(values.real[:, None], order, 2) * np.eye(A.shape[1])
    found[finite] = np.where(defined[:, None, None], ordered, np.nan)
    return found
