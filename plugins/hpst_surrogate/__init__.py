"""Graph-network surrogates. The only package that imports torch, and it does so on first use."""

from hpst_desktop.plugin import DesignModel, Model, hookimpl
from hpst_surrogate.options import EDGECONV_SEARCHES, PAPER, DesignOptions, EdgeConvOptions, MlpOptions, StreamOptions


@hookimpl
def hpst_models() -> list[Model]:
    return [
        Model(
            "stream-gnn",
            "A smooth field from divergence-free kernels that a graph network shapes, with its uncertainty.",
            "hpst_surrogate.stream.model:fit",
            "hpst_surrogate.stream.model:restore",
            options=StreamOptions,
            searches={"default": {"centres": (175, 350, 700), "steps": (0, 100, 200)}},
        ),
        Model(
            "edgeconv",
            "The HPST paper's graph network over nearest neighbours, with a divergence penalty.",
            "hpst_surrogate.paper.training:fit",
            "hpst_surrogate.paper.prediction:restore",
            presets={"paper": PAPER},
            options=EdgeConvOptions,
            searches=EDGECONV_SEARCHES,
        ),
    ]


@hookimpl
def hpst_design_models() -> list[DesignModel]:
    functions = "hpst_surrogate.design.model:fit", "hpst_surrogate.design.model:restore"
    about = "A graph network from a mesh's boundary and the parameters to its velocity and pressure."
    return [
        DesignModel("design-gnn", about, *functions, options=DesignOptions),
        DesignModel(
            "mlp",
            "A plain perceptron on position, parameters and the way to the body.",
            *functions,
            baseline=True,
            options=MlpOptions,
        ),
    ]
