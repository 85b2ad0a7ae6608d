"""The options of the baselines."""

from dataclasses import dataclass
from typing import Literal

from hpst_desktop.plugin import option


@dataclass(frozen=True)
class KnnOptions:
    k: int = option(5, "Samples that are averaged.", minimum=1, maximum=1000)


@dataclass(frozen=True)
class RbfOptions:
    kernel: Literal["auto", "linear", "thin_plate_spline", "cubic"] = option(
        "auto", "The radial function. auto tries each on a part of the training data."
    )
    smoothing: float | None = option(
        None, "SciPy's smoothing, for lengths in sample spacings. Chosen like the kernel if unset.", minimum=0
    )
    neighbours: int = option(50, "Samples in each local interpolant.", minimum=5, maximum=2000)
    seed: int = option(0, "The seed of the part that chooses kernel and smoothing.", minimum=0)
