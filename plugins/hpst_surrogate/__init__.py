"""Graph-network surrogates. The only package that imports torch, and it does so on first use."""

from hpst_desktop.plugin import Model, hookimpl
from hpst_surrogate.options import PAPER, EdgeConvOptions, StreamOptions


@hookimpl
def hpst_models() -> list[Model]:
    return [
        Model(
            "stream-gnn",
            "A smooth field from divergence-free kernels that a graph network shapes, with its uncertainty.",
            "hpst_surrogate.stream.model:fit",
            "hpst_surrogate.stream.model:restore",
            options=StreamOptions,
        ),
        Model(
            "edgeconv",
            "The HPST paper's graph network over nearest neighbours, with a divergence penalty.",
            "hpst_surrogate.paper.training:fit",
            "hpst_surrogate.paper.prediction:restore",
            presets={"paper": PAPER},
            options=EdgeConvOptions,
        ),
    ]
