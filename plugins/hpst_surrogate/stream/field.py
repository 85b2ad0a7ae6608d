"""A fitted field: how it is evaluated, and how it is stored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.interpolate import BSpline
from torch import Tensor

from hpst_desktop.plugin import Array
from hpst_surrogate.stream.kernels import BROAD, COMPACT, Expansion
from hpst_surrogate.stream.patches import BoxIndex, Patch


@dataclass(frozen=True, eq=False)
class Field:
    """mean + spread * sum_k a_k(t) (broad + patches)_k. A steady field has one term and no amplitudes."""

    mean: Array
    spread: float
    broad: Expansion
    patches: Sequence[Patch]
    amplitudes: BSpline | None
    draws: Expansion  # random deviations from the posterior, whose mean square is its variance

    def values(self, inputs: Array) -> Array:
        """Shape (N, c)."""
        return self.mean + self._summed(Expansion.__call__, inputs)

    def values_and_gradient(self, inputs: Array) -> tuple[Array, Array]:
        """Shapes (N, c) and (N, c, d)."""
        jet = self._summed(Expansion.jet, inputs)
        return self.mean + jet[..., -1], jet[..., :-1]

    def variance(self, inputs: Array) -> Array:
        """Of one component, from the posterior of the broad kernels."""
        return self.spread**2 * self.draws(self._places(inputs)).square().mean(1).cpu().numpy()

    def _places(self, inputs: Array) -> Tensor:
        return torch.tensor(inputs[:, : self.broad.quadrics.shape[1] - 1], device=self.broad.quadrics.device)

    def _summed(self, evaluate: Callable[[Expansion, Tensor], Tensor], inputs: Array) -> Array:
        x = self._places(inputs)
        total = evaluate(self.broad, x)
        if self.patches:
            index = BoxIndex(x)
            for patch in self.patches:
                if len(rows := index.within(patch.box)):
                    total[rows] += evaluate(patch.field, x[rows])
        terms = self.spread * total.unflatten(1, (len(self.mean), -1)).cpu().numpy()
        if self.amplitudes is None:
            return terms[:, :, 0]
        times = inputs[:, -1].clip(self.amplitudes.t[0], self.amplitudes.t[-1])
        return np.einsum("nck...,nk->nc...", terms, self.amplitudes(times))

    def to_arrays(self) -> dict[str, Array]:
        parts = [self.broad, *(patch.field for patch in self.patches)]
        tensors = {
            "quadrics": torch.cat([part.quadrics for part in parts]),
            "coefficients": torch.cat([part.coefficients for part in parts]),
            "draw_quadrics": self.draws.quadrics,
            "draws": self.draws.coefficients,
        }
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        arrays |= {
            "mean": self.mean,
            "spread": np.array(self.spread),
            "sizes": np.array([len(p.quadrics) for p in parts]),
        }
        arrays["boxes"] = np.array([patch.box.tolist() for patch in self.patches])
        return arrays | ({"knots": self.amplitudes.t, "amplitudes": self.amplitudes.c} if self.amplitudes else {})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Field":
        quadrics, coefficients = (
            torch.tensor(arrays[x]).split(arrays["sizes"].tolist()) for x in ("quadrics", "coefficients")
        )
        compact = zip(quadrics[1:], coefficients[1:], torch.tensor(arrays["boxes"]), strict=True)
        amplitudes = None
        if "knots" in arrays:
            amplitudes = BSpline(
                arrays["knots"], arrays["amplitudes"], len(arrays["knots"]) - len(arrays["amplitudes"]) - 1
            )
        return cls(
            arrays["mean"],
            float(arrays["spread"]),
            Expansion(quadrics[0], coefficients[0], BROAD),
            [Patch(Expansion(quadric, coefficient, COMPACT), box) for quadric, coefficient, box in compact],
            amplitudes,
            Expansion(torch.tensor(arrays["draw_quadrics"]), torch.tensor(arrays["draws"]), BROAD),
        )
