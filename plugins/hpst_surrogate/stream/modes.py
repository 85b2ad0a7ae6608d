"""A changing flow as a few fixed fields with amplitudes that are splines in time: u = sum_k a_k(t) F_k(x).

Every frame then informs every field, so that sparse tracks give a dense flow. The first amplitude is 1.
"""

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline, make_interp_spline
from scipy.sparse.linalg import spsolve
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.conjugate import conjugate_gradients
from hpst_surrogate.stream.kernels import Basis, Expansion
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.posterior import Observations, Posterior

_FEWEST_PER_KNOT = 20  # samples; where frames are sparser than this, several share a knot
_MOST_PER_KNOT = 400  # that the amplitudes are fitted to
_VALUES_PER_AMPLITUDE = 14


class Modes:
    """Alternating least squares. `fields` has shape (places, c, K), and `amplitudes` is a spline with K outputs."""

    def __init__(self, x: Array, times: Array, values: Array, context: Context) -> None:
        places, self._place = np.unique(x, axis=0, return_inverse=True)
        self.places, self._times, self._values, self._context = context.tensor(places), times, values, context
        frames = np.unique(times)
        count = int(np.clip(len(times) // _FEWEST_PER_KNOT, 2, len(frames)))
        knots = frames[np.linspace(0, len(frames) - 1, count).round().astype(int)]
        self.amplitudes = make_interp_spline(knots, np.ones((count, 1)), k=min(5 if count > 12 else 3, count - 1))
        self._splines = BSpline.design_matrix(times, self.amplitudes.t, self.amplitudes.k)
        self.fields, self.weight = np.zeros((len(places), values.shape[1], 1)), np.ones(len(times))
        self._set_amplitudes(self.amplitudes.c)

    def fitted(self) -> Array:
        return self._at_samples(self.fields)

    def observations(self) -> Observations:
        """Each field with its share of the residual added. On a fixed mesh, these are the POD modes themselves."""
        count = np.bincount(self._place, self.weight)
        values = self.fields + self._at_places(self._values - self.fitted()) / count.clip(min=1e-9)[:, None, None]
        return Observations(self.places, *map(self._context.tensor, (values, count, count.clip(max=1))))

    def add_modes(self, basis: Basis, most: int) -> None:
        """Start the amplitudes from the SVD of each knot's residual, as the basis sees it."""
        residual, knots = (self._values - self.fitted()) * self.weight[:, None], self._splines.shape[1]
        place_of = sparse.csr_array((np.ones(len(residual)), (self._place, np.arange(len(residual)))))
        by_knot = [place_of @ (sparse.diags_array(column) @ self._splines) for column in residual.T]
        design = basis.design(self.places).view(len(self.places), -1, basis.size).cpu().numpy()
        moments = sum(part.T @ design[:, i] for i, part in enumerate(by_knot)) / self._splines.sum(axis=0)[:, None]
        gram = np.einsum("pci,pcj->ij", design, design, optimize=True)
        covariance = moments @ np.linalg.solve(gram + 1e-6 * np.trace(gram) / len(gram) * np.eye(len(gram)), moments.T)
        energies, patterns = np.linalg.eigh(covariance)
        supported = int(self._values.size / knots / _VALUES_PER_AMPLITUDE)
        count = min(most - 1, knots - 1, max(supported, 1), int((energies > 1e-7 * energies[-1]).sum()))
        self.fields = np.concatenate([self.fields, np.zeros((*self.fields.shape[:2], count))], axis=2)
        self._set_amplitudes(np.column_stack([np.ones(knots), patterns[:, ::-1][:, :count] * knots**0.5]))

    def alternate(self, basis: Basis, rounds: int) -> tuple[Expansion, Expansion]:
        """Solve for the fields, and between solves for the amplitudes. Returns the fields and their draws."""
        design = basis.design(self.places)
        for done in range(rounds):
            posterior = Posterior(self.observations(), basis, design)
            weights = self._solve_fields(design, posterior)
            self.fields = (design @ weights).view(self.fields.shape).cpu().numpy()
            if done < rounds - 1 and self.fields.shape[2] > 1:
                self._solve_amplitudes()
        return basis.weighted(weights), basis.weighted(posterior.draws(self._context.generator()))

    def _solve_fields(self, design: Tensor, posterior: Posterior) -> Tensor:
        """Conjugate gradients. The posterior, which takes the fields as independent, is the preconditioner."""

        def pull_back(values: Array) -> Tensor:
            return design.T @ self._context.tensor(self._at_places(values)).flatten(0, 1) / posterior.noise

        def hessian(weights: Tensor) -> Tensor:
            return (
                pull_back(self._at_samples((design @ weights).view(self.fields.shape).cpu().numpy()))
                + weights / posterior.scales
            )

        steps = conjugate_gradients(hessian, posterior.apply_covariance, pull_back(self._values), posterior.weights)
        # The residual's size is in units of the log likelihood.
        return next(weights for done, (weights, size) in enumerate(steps) if size < 1 or done == 25)

    def _solve_amplitudes(self) -> None:
        knots, count = self._splines.shape[1], self.fields.shape[2] - 1
        rows = self._context.some(len(self._times), _MOST_PER_KNOT * knots).cpu().numpy()
        root, splines = np.sqrt(self.weight[rows])[:, None], self._splines[rows]
        normal, moment = sparse.csr_array((knots * count,) * 2), np.zeros(knots * count)
        for fields, values in zip(self.fields[self._place[rows]].swapaxes(0, 1), self._values[rows].T, strict=True):
            blocks = splines.data[:, None] * np.repeat(root * fields[:, 1:], np.diff(splines.indptr), axis=0)
            terms = sparse.bsr_array((blocks[:, None], splines.indices, splines.indptr), (len(rows), knots * count))
            normal, moment = normal + terms.T @ terms, moment + terms.T @ (root[:, 0] * (values - fields[:, 0]))
        # The prior: amplitudes are of order 1, and change by about that much from one knot to the next.
        bend = sparse.diags_array([1.0, -2, 1], offsets=[0, 1, 2], shape=(knots, knots + 2)).tocsr()[
            : knots - 2, :knots
        ]
        prior = sparse.kron(0.2 * sparse.eye_array(knots) + bend.T @ bend, sparse.eye_array(count))
        noise = np.average(np.mean((self._values - self.fitted()) ** 2, axis=1), weights=self.weight) + 1e-12
        solved = spsolve((normal + noise * prior).tocsc(), moment).reshape(knots, count)
        self._orthonormalise(solved)

    def _orthonormalise(self, coefficients: Array) -> None:
        """Make the amplitudes uncorrelated with unit variance, and the fields orthogonal, strongest first."""
        sampled = self._splines @ coefficients
        mean = sampled.mean(axis=0)
        variances, axes = np.linalg.eigh((sampled - mean).T @ (sampled - mean) / len(sampled))
        root = np.sqrt(variances.clip(min=1e-14))
        varying = self.fields[:, :, 1:] @ (axes * root)
        turn = np.linalg.eigh(np.einsum("pck,pcl->kl", varying, varying))[1][:, ::-1]
        self.fields = np.concatenate([self.fields @ np.append(1, mean)[:, None], varying @ turn], axis=2)
        self._set_amplitudes(
            np.column_stack([np.ones(len(coefficients)), (coefficients - mean) @ (axes / root) @ turn])
        )

    def _set_amplitudes(self, coefficients: Array) -> None:
        self.amplitudes = BSpline(self.amplitudes.t, coefficients, self.amplitudes.k)
        sampled, count = self._splines @ coefficients, coefficients.shape[1]
        columns = self._place[:, None] * count + np.arange(count)
        shape = len(sampled), len(self.places) * count
        self._mixing = sparse.csr_array((sampled.ravel(), columns.ravel(), np.arange(len(sampled) + 1) * count), shape)

    def _at_samples(self, fields: Array) -> Array:
        return self._mixing @ fields.swapaxes(1, 2).reshape(-1, fields.shape[1])

    def _at_places(self, values: Array) -> Array:
        summed = self._mixing.T @ (self.weight[:, None] * values)
        return np.ascontiguousarray(summed.reshape(len(self.places), -1, values.shape[1]).swapaxes(1, 2))
