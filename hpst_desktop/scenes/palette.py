"""The colours of a theme, and a field's colours on it."""

from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.scenes.colours import Colouring

_FADED = 0.78


@dataclass(frozen=True)
class Palette:
    paper: str
    ink: str

    def shades(self, colouring: Colouring, values: Array, level: float | None) -> Array:
        """The values' colours, faded towards the paper where they are not above the level."""
        colours = colouring.rgb(values)
        if level is not None:
            colours[values <= level] += _FADED * (rgb(self.paper) - colours[values <= level])
        return colours


def rgb(colour: str) -> Array:
    return np.frombuffer(bytes.fromhex(colour.removeprefix("#")), np.uint8) / 255


LIGHT, DARK = Palette("#ffffff", "#212529"), Palette("#1a1b1e", "#e9ecef")
