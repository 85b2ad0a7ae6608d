"""Decide from the data whether the flow has divergence."""

import torch

from hpst_surrogate.stream.detail import Detail, Refiner
from hpst_surrogate.stream.kernels import Kind
from hpst_surrogate.stream.learner import Learner
from hpst_surrogate.stream.posterior import Observations, Posterior

_DECISIVE, _DECISIVE_PER_SAMPLE = 20.0, 0.25  # in log evidence
_REAL_SHARE = 0.1
_REAL_BLEND = 0.45
_FAIR_MISS, _CLEAR_GAIN = 0.015, 0.6  # of the spread, and of that miss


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


def needs_plain_bumps(share: float) -> bool:
    """Whether fits of each component alone earn such a share of a blend as they do in measured flows."""
    return share > _REAL_BLEND


def needs_free_detail(solenoidal: Detail, refiner: Refiner) -> Detail | None:
    """The detail with divergence, if typical samples are missed by a fair amount without and far less with it.

    This is divergence that a few violent samples hid from the evidence.
    """
    typical = solenoidal.missed.median().sqrt()
    if typical < _FAIR_MISS:
        return None
    free = refiner.fit("general")
    return free if free.missed.median().sqrt() < _CLEAR_GAIN * typical else None
