"""Decide from the data whether the flow has divergence."""

import torch

from hpst_surrogate.stream.kernels import Kind
from hpst_surrogate.stream.learner import Learner
from hpst_surrogate.stream.posterior import Observations, Posterior, diagnose


def kind_of_flow(learner: Learner, seen: Observations) -> Kind:
    """Fit with and without the potential part.

    The evidence alone would not do: it also detects a solver's discretisation error, which is small or local.
    So the divergence must also be a fair share of the gradient at most samples, or explain much of the miss.
    """
    part, evidence, missed = seen.rows(learner.rows), {}, {}
    kinds: tuple[Kind, ...] = ("solenoidal", "general")
    for kind in kinds:
        basis = learner.basis(1500, kind)
        design = basis.design(part.x)
        posterior = Posterior(part, basis, design)
        evidence[kind] = posterior.log_evidence
        missed[kind] = float((part.weight * diagnose(part, design, posterior).missed).mean().sqrt())
    dimension = part.x.shape[1]
    slopes = basis.weighted(posterior.weights).gradient(part.x).view(len(part), dimension, -1, dimension)
    divergence = torch.einsum("niki->nk", slopes).norm(dim=1)
    share = float(divergence.median() / slopes.flatten(1).norm(dim=1).median().clamp(min=1e-12))
    gain, ratio = evidence["general"] - evidence["solenoidal"], missed["general"] / max(missed["solenoidal"], 1e-12)
    overall = float(divergence.norm() / slopes.norm())
    import os

    if os.environ.get("DBG"):
        print(f"[gain {gain:.0f} share {share:.3f} overall {overall:.3f} ratio {ratio:.2f}]", end=" ")
    return "general" if gain > 20 and (share > 0.15 or (ratio < 0.6 and share > 0.02)) else "solenoidal"
