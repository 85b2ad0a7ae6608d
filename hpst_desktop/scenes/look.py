"""How a flow is drawn. The window's controls, the flags of `hpst render` and saved workspaces all hold this."""

from dataclasses import dataclass
from typing import Literal

from hpst_desktop.errors import InputError
from hpst_desktop.options import option


@dataclass(frozen=True)
class Look:
    field: str = option("speed", "A field of the file or of the default analysis.", names="field")
    colours: Literal["auto", "viridis", "magma", "cividis", "turbo", "coolwarm", "RdBu_r", "gray"] = option(
        "auto", "The colour map. auto is diverging and centred on zero for a signed field."
    )
    limits: tuple[float, ...] = option((), "The colour range, as low,high. By default the outliers are left out.")
    smooth: bool = option(False, "Interpolate cell values, instead of showing each cell's own.")
    edges: bool = option(False, "Draw the mesh.")
    arrows: bool = option(False, "Draw the velocity as arrows.")
    streamlines: bool = option(False, "Draw streamlines. In a volume they start on the slice.")
    contours: bool = option(False, "Draw contour lines of the field.")
    threshold: bool = option(False, "Fade the samples that are not above the level.")
    isosurface: bool = option(False, "In a volume, draw the surface on which the field has the level.")
    level: float | None = option(None, "Of the threshold and isosurface. By default the mean plus one deviation.")
    slice: Literal["auto", "x", "y", "z", "none"] = option(
        "auto", "The axis across which a volume is cut. auto takes the one with the least flow."
    )
    slice_at: float | None = option(None, "Where on that axis. By default at the median sample.")
    boundary: bool = option(True, "Draw a volume's boundary, translucent.")
    patches: tuple[str, ...] = option((), "A boundary patch to draw.", repeated=True, names="patch")
    camera: tuple[float, ...] = option((), "The view, as the window's copied commands give it.")

    def __post_init__(self) -> None:
        if self.limits and not (len(self.limits) == 2 and self.limits[0] < self.limits[1]):
            raise InputError("--limits must be two numbers, the lower first, as in --limits=-1,1")
