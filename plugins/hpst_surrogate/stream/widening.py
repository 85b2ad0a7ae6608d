"""The last ridge solve, on a basis too wide for the eigendecomposition that `Posterior` makes."""

import torch
from torch import Tensor

from hpst_surrogate.stream.guards import guarded
from hpst_surrogate.stream.kernels import Basis
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.posterior import Observations, Posterior, normal_equations

_PROBES = 8
_LEAST_RIDGE = 1e-14  # of the Gram matrix's trace, so that it outweighs rounding


class WideFit:
    """Starts from a narrow fit's ridge, and corrects it by one of MacKay's updates."""

    def __init__(self, seen: Observations, basis: Basis, narrow: Posterior, context: Context) -> None:
        self._seen, self._basis = seen, basis
        seen = guarded(seen, narrow.noise, context)
        gram, moment = normal_equations(seen, basis)
        fields, least = moment.shape[1], _LEAST_RIDGE * gram.trace()
        ridge = (narrow.noise / narrow.scales.mean()).clamp(min=least)
        weights = self._solve(gram, ridge, moment)

        # Hutchinson's estimate of how many weights the data determines.
        probes = torch.randint(2, (basis.size, _PROBES), generator=context.generator()).to(gram) * 2 - 1
        spare = ridge * torch.linalg.solve_triangular(self._factor, probes, upper=False).square().sum() / _PROBES
        used = fields * (basis.size - spare).clamp(min=1)
        misfit = (seen.energy - (weights * (moment + ridge * weights)).sum()).clamp(min=0)
        noise, scale = misfit / (seen.count - used).clamp(min=1), weights.square().sum() / used
        ridge = (noise / scale.clamp(min=1e-12)).clamp(min=ridge / 10, max=ridge * 10).clamp(min=least)
        self.field = basis.weighted(self._solve(gram, ridge, moment))

    def misses(self) -> Tensor:
        """By how much each place would be missed had it been left out. Shape (N, c K)."""
        seen = self._seen
        scaled = self._basis.design(seen.x).mul_(seen.row_weights.sqrt())
        leverage = torch.linalg.solve_triangular(self._factor.T, scaled, upper=True, left=False).square_().sum(1)
        kept = (1 - leverage).clamp(min=1e-6).view(len(seen), -1, 1)
        return ((seen.values - self.field(seen.x).view_as(seen.values)) / kept).flatten(1)

    def _solve(self, gram: Tensor, ridge: Tensor, moment: Tensor) -> Tensor:
        steadied = gram.clone()
        steadied.diagonal().add_(ridge)
        self._factor = torch.linalg.cholesky(steadied)
        halfway = torch.linalg.solve_triangular(self._factor, moment, upper=False)
        return torch.linalg.solve_triangular(self._factor.T, halfway, upper=True)
