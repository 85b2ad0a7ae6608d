"""Bayesian ridge regression on a basis, for several fields at once, with noise and prior scales from the evidence."""

from dataclasses import dataclass

import torch
from torch import Tensor

from hpst_surrogate.stream.kernels import Basis

# Relative to the field's spread: the least noise, and what steadies a Gram matrix against its own rounding.
_LEAST_NOISE = {torch.float32: 5e-4, torch.float64: 1e-5}
_JITTER = {torch.float32: 3e-6, torch.float64: 1e-14}
_LEAST_KEPT = {torch.float32: 0.01, torch.float64: 1e-6}  # leverages are known no better than this
_RESOLVED = 1e-15  # of the largest eigenvalue
_BLOCK_ENTRIES = 2**22
_PANEL = 256
_DRAWS = 24


@dataclass(frozen=True, eq=False)
class Observations:
    """K fields of c components at N places. Shapes: x (N, d), values (N, c, K).

    `weight` is each place's precision, over the general one. `trust` is 1 for a sound sample and 0 for a spurious one.
    """

    x: Tensor
    values: Tensor
    weight: Tensor
    trust: Tensor

    def __len__(self) -> int:
        return len(self.x)

    def rows(self, chosen: Tensor | slice) -> "Observations":
        return Observations(self.x[chosen], self.values[chosen], self.weight[chosen], self.trust[chosen])

    @property
    def row_weights(self) -> Tensor:
        return self.weight.repeat_interleave(self.values.shape[1])[:, None]

    @property
    def energy(self) -> Tensor:
        return self.weight @ self.values.square().sum((1, 2))

    @property
    def count(self) -> Tensor:
        """Of the values that are trusted."""
        return self.trust.sum() * self.values[0].numel()


def normal_equations(seen: Observations, basis: Basis, design: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The Gram matrix's lower triangle, and the moments. Without a `design`, it is made a block at a time."""
    gram, moment = seen.x.new_zeros(basis.size, basis.size), seen.x.new_zeros(basis.size, seen.values.shape[2])
    rows = len(seen) if design is not None else max(256, _BLOCK_ENTRIES // (basis.size * seen.values.shape[1]))
    for start in range(0, len(seen), rows):
        block = seen.rows(slice(start, start + rows))
        root, columns = block.row_weights.sqrt(), basis.design(block.x) if design is None else design
        scaled = columns * root.to(columns)
        for first in range(0, basis.size, _PANEL):  # only the lower triangle, which halves the work
            end = first + _PANEL
            gram[first:end, :end] += scaled[:, first:end].T @ scaled[:, :end]
        moment += scaled.T.double() @ (root * block.values.flatten(0, 1))
    return gram, moment


class Posterior:
    """Field k has weights N(0, scale_k) and all share one noise variance. MacKay's updates find both.

    One eigendecomposition of the Gram matrix serves every field and every trial of the scales.
    """

    def __init__(self, seen: Observations, basis: Basis, design: Tensor | None = None) -> None:
        precision = torch.float64 if design is None else design.dtype
        gram, moment = normal_equations(seen, basis, design)
        gram.diagonal().mul_(1 + _JITTER[precision])
        values, self._vectors = torch.linalg.eigh(gram)
        # A negative eigenvalue shows how large the rounding is. Below that, a fit would seem better than exact.
        rounding = torch.maximum(-3 * values[0], _RESOLVED * values[-1])
        self._values, self._projected = (values + rounding)[:, None], self._vectors.T @ moment

        energy, count, least = seen.energy, seen.count, _LEAST_NOISE[precision] ** 2
        self.noise, self.scales = (0.01 * energy / count).clamp(min=least), torch.ones_like(moment[0])
        for _ in range(30):
            mean, used = self._mean(), (self._values * self._variances() / self.noise).sum(0)
            misfit = (energy - (mean * (2 * self._projected - self._values * mean)).sum()).clamp(min=0)
            self.noise = (misfit / (count - used.sum()).clamp(min=1)).clamp(min=least)
            self.scales = (mean.square().sum(0) / used.clamp(min=1e-9)).clamp(1e-12, 1e4)
        self.weights = self._vectors @ self._mean()
        fit = (energy - (self._mean() * self._projected).sum()) / self.noise
        volume = (self.scales / self._variances()).log().sum() + count * self.noise.log()
        self.log_evidence = float(-(fit + volume) / 2)

    def cross_validate(self, seen: Observations, design: Tensor) -> Tensor:
        """Take the prior scale that misses left-out samples least, and return those misses, of shape (N, c K).

        Unlike the evidence, this does not need the noise to be white, which that of PIV is not.
        """
        turned, trials = design @ self._vectors, []
        shares = turned.square() * seen.row_weights / self.noise
        for scales in self.scales.mean() * torch.logspace(-2, 4, 19).to(self.scales)[:, None]:
            self.scales = scales.expand_as(self.scales)
            kept = (1 - shares @ self._variances()).clamp(min=_LEAST_KEPT[design.dtype])
            trials.append(
                (((seen.values.flatten(0, 1) - turned @ self._mean()) / kept).view(len(seen), -1), self.scales)
            )
        misses, self.scales = min(trials, key=lambda trial: float(seen.trust @ trial[0].square().sum(1)))
        self.weights = self._vectors @ self._mean()
        return misses

    def covariance(self) -> Tensor:
        """Of the weights, summed over the fields."""
        return (self._vectors * self._variances().sum(1)) @ self._vectors.T

    def apply_covariance(self, columns: Tensor) -> Tensor:
        """Each field's covariance times its own column."""
        return self._vectors @ (self._variances() * (self._vectors.T @ columns))

    def draws(self, generator: torch.Generator, sets: int = 1) -> Tensor:
        """Random deviations of the weights, with the covariance of `covariance`."""
        normal = torch.randn(len(self._vectors), sets * _DRAWS, generator=generator).to(self._vectors)
        return self._vectors @ (self._variances().sum(1, keepdim=True).sqrt() * normal)

    def _variances(self) -> Tensor:
        return 1 / (self._values / self.noise + 1 / self.scales)

    def _mean(self) -> Tensor:
        return self._variances() * self._projected / self.noise


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """How a fit meets each place. `missed` and `expected` are mean squares had the place been left out."""

    fitted: Tensor
    missed: Tensor
    expected: Tensor
    kept: Tensor  # 1 less the place's leverage

    @classmethod
    def of_residual(cls, seen: Observations, fitted: Tensor, noise: Tensor | float) -> "Diagnosis":
        """For a fit that no single place has a say in."""
        ones = torch.ones_like(seen.weight)
        return cls(fitted, (seen.values - fitted).square().mean((1, 2)), noise * ones + 1e-10, ones)


def diagnose(seen: Observations, design: Tensor, posterior: Posterior) -> tuple[Diagnosis, Tensor]:
    """Also the slope of minus the log evidence in the design matrix, by which the kernels are trained."""
    fields, precision = seen.values.shape[2], seen.row_weights / posterior.noise
    fitted = design.double() @ posterior.weights
    residual = seen.values.flatten(0, 1) - fitted
    slope = design @ posterior.covariance().to(design.dtype)
    variance = torch.linalg.vecdot(slope, design).double().clamp(min=0)[:, None] / fields
    kept = (1 - variance * precision).clamp(min=_LEAST_KEPT[design.dtype])
    slope.addmm_(residual.to(slope), posterior.weights.T.to(slope), alpha=-1).mul_(precision.to(slope))
    by_row = (residual / kept).square(), posterior.noise + variance / kept, kept
    missed, expected, kept = (values.view(len(seen), -1).mean(1) for values in by_row)
    return Diagnosis(fitted.view_as(seen.values), missed, expected, kept), slope
