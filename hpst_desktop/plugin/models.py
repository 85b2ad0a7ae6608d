"""What a model is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from hpst_desktop.data.arrays import Array

Predictor = Callable[[Array], Mapping[str, Array]]
"""Maps inputs, laid out as in `Training`, to `velocity` and any other named fields, one row for each input."""


@dataclass(frozen=True, eq=False)
class Training:
    """Valid samples in double precision, in the flow's own axes.

    `inputs` has shape (N, dimension), with time as one more column if the flow changes. They are centred, and
    all scaled by one factor to a spread of about 1, so a field that is divergence-free in them is so physically.
    `velocity` has shape (N, dimension), or (N, 3) on a plane that the flow crosses.
    """

    inputs: Array
    velocity: Array
    dimension: int
