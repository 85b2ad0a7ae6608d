"""The options of the surrogates."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from hpst_desktop.plugin import option


@dataclass(frozen=True)
class StreamOptions:
    incompressible: Literal["auto", "yes", "no"] = option(
        "auto", "yes makes the divergence exactly zero. auto does so unless the data shows that it is not."
    )
    reject_spurious: bool = option(True, "Find spurious vectors, flag them, and keep them out of the fit.")
    centres: int = option(350, "Kernels on the finest broad level. More are slower.", minimum=10, maximum=2000)
    steps: int = option(
        100,
        "Steps of the graph network; 60% of them in 3D, in time or with divergence. With 0 it is not used.",
        minimum=0,
    )
    modes: int = option(32, "The most spatial modes of a changing flow.", minimum=2, maximum=256)
    seed: int = option(0, "The seed of the centres and of the first weights.", minimum=0)
    device: Literal["auto", "cpu", "cuda"] = option("auto", "Where to fit. auto takes a GPU if there is one.")


@dataclass(frozen=True)
class EdgeConvOptions:
    conv: Literal["edgeconv", "gcn", "gat"] = option(
        "edgeconv", "The layer: EdgeConv, or PyTorch Geometric's simple graph convolution or graph attention."
    )
    k: int = option(10, "Neighbours of each node.", minimum=1, maximum=256)
    layers: int = option(3, "Graph layers.", minimum=1, maximum=64)
    hidden: int = option(64, "Features of each node.", minimum=1, maximum=8192)
    frequencies: int = option(
        8,
        "Sine and cosine pairs of each coordinate that a node gets as well. The paper has none.",
        minimum=0,
        maximum=256,
    )
    epochs: int = option(500, "Training steps, each on all samples.", minimum=1)
    learning_rate: float = option(3e-3, "Adam's first learning rate.", above=0, maximum=1)
    plateau_factor: float = option(0.5, "What a plateau multiplies the learning rate by.", above=0, maximum=0.99)
    plateau_patience: int = option(20, "Epochs without improvement that make a plateau.", minimum=0)
    divergence_weight: float = option(0.01, "Lambda, the weight of the divergence penalty.", minimum=0)
    divergence_points: int = option(1000, "Points drawn each epoch for the penalty.", minimum=1)
    seed: int = option(0, "The seed of the first weights and of the drawn points.", minimum=0, maximum=2**63 - 1)
    device: Literal["auto", "cpu", "cuda", "mps"] = option("auto", "Where to train. auto takes a GPU if there is one.")


@dataclass(frozen=True)
class DesignOptions:
    graph: ClassVar[bool] = True

    steps: int = option(18_000, "Training steps.", minimum=1)
    batch: int = option(1024, "Samples in a step.", minimum=16, maximum=2**22)
    hidden: int = option(128, "Features of each sample.", minimum=1, maximum=4096)
    layers: int = option(4, "Layers at each sample.", minimum=1, maximum=32)
    learning_rate: float = option(1e-2, "The highest learning rate.", above=0, maximum=1)
    weight_decay: float = option(0.005, "It keeps the field smooth between the cases.", minimum=0, maximum=1)
    mirror: bool = option(True, "Learn from the cases' mirror images too, where the flow has a main direction.")
    seed: int = option(0, "The seed of the first weights and of the batches.", minimum=0, maximum=2**63 - 1)
    device: Literal["auto", "cpu", "cuda"] = option("auto", "Where to train. auto takes a GPU if there is one.")


@dataclass(frozen=True)
class MlpOptions(DesignOptions):
    graph: ClassVar[bool] = False


# Table 1 and section 3.3 of the paper.
PAPER = {
    "conv": "edgeconv",
    "k": 10,
    "layers": 5,
    "hidden": 256,
    "frequencies": 0,
    "epochs": 500,
    "learning_rate": 5e-4,
    "plateau_factor": 0.5,
    "plateau_patience": 20,
    "divergence_weight": 0.1,
    "divergence_points": 1000,
}

EDGECONV_SEARCHES: dict[str, dict[str, tuple[float | str, ...]]] = {
    "default": {
        "hidden": (32, 64, 128),
        "layers": (2, 3, 4),
        "frequencies": (4, 8, 16),
        "learning_rate": (1e-3, 3e-3, 1e-2),
        "divergence_weight": (0, 0.01, 0.1),
    },
    "paper": {  # section 4.2
        "hidden": (128, 256, 288, 320, 384, 512),
        "layers": (3, 4, 5, 6),
        "learning_rate": (1e-3, 5e-4, 4e-4, 6e-4),
        "divergence_weight": (0, 0.01, 0.05, 0.1, 0.12, 0.15),
        "conv": ("gcn", "edgeconv"),
    },
}
