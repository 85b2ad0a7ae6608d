"""What a model is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from hpst_desktop.data.arrays import Array

FACT = "fact."
"""Single values that `fit` returns under names with this prefix are shown to the user; `note` as a sentence."""

Predictor = Callable[..., Mapping[str, Array]]
"""Maps inputs, laid out as in `Training`, to `velocity` and any other named fields, one row for each input.

A `gradient` of the velocity in the spatial inputs, shape (N, components, dimension), becomes vorticity and
divergence. If the function has a parameter `details`, that is false when only the velocity is wanted.
"""


@dataclass(frozen=True, eq=False)
class Training:
    """Valid samples in double precision, in the flow's own axes.

    `inputs` has shape (N, dimension), with time as one more column if the flow changes. They are centred, and
    the axes share one scale, so a field that is divergence-free in them is so physically.
    `velocity` has shape (N, dimension), or (N, 3) on a plane that the flow crosses.
    """

    inputs: Array
    velocity: Array
    dimension: int
    pressure: Array | None
    walls: Array  # further inputs, at which the fluid is at rest
