"""Decide from the data whether the flow has divergence."""

import torch

from hpst_surrogate.stream.kernels import Kind
from hpst_surrogate.stream.learner import Learner
from hpst_surrogate.stream.posterior import Observations, Posterior
from hpst_surrogate.stream.weighing import neighbours_of

_DECISIVE, _DECISIVE_PER_SAMPLE = 20.0, 0.25  # in log evidence
_REAL_SHARE = 0.1
_FAIR_MISS = 0.02  # of the spread


def kind_of_flow(learner: Learner, seen: Observations) -> Kind:
    """Fit with and without the potential part.

    The evidence alone would not do: it also detects a solver's discretisation error, which is small or local.
    So the divergence must also be a fair share of the gradient at most samples.
    """
    part, evidence = seen.rows(learner.rows), {}
    kinds: tuple[Kind, ...] = ("solenoidal", "general")
    for kind in kinds:
        basis = learner.basis(1000, kind)
        posterior = Posterior(part, basis)
        evidence[kind] = posterior.log_evidence
    dimension = part.x.shape[1]
    slopes = basis.weighted(posterior.weights).gradient(part.x).view(len(part), dimension, -1, dimension)
    divergence = torch.einsum("niki->nk", slopes).norm(dim=1)
    share = float(divergence.median() / slopes.flatten(1).norm(dim=1).median().clamp(min=1e-12))
    decisive = evidence["general"] - evidence["solenoidal"] > max(_DECISIVE, _DECISIVE_PER_SAMPLE * len(part))
    return "general" if decisive and share > _REAL_SHARE else "solenoidal"


def leaves_a_smooth_miss(residual: Observations) -> bool:
    """Whether a full divergence-free fit still misses typical samples by a fair amount, and their neighbours alike.

    Noise would differ between neighbours, so this is divergence that a few violent samples hid from the evidence.
    """
    values = residual.values.flatten(1)
    size = values.norm(dim=1).median()
    roughness = (values - values[neighbours_of(residual.x)[:, :4]].mean(1)).norm(dim=1).median()
    return bool(size > _FAIR_MISS and size > 2 * roughness)
