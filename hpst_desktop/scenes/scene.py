"""Draw a flow's fields on a PyVista plotter."""

from typing import Any

import numpy as np
import pyvista as pv

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.scenes.colours import Colouring
from hpst_desktop.scenes.framing import region_of_interest
from hpst_desktop.scenes.surface import VALUES, Surface

_INK = "#212529"
_BAR_SHARE = 0.18  # of the height, kept free for the colour bar


class Scene:
    """One surface, whose colours are switched in place, which is much faster than adding it again."""

    def __init__(self, plotter: Any) -> None:
        self._plotter = plotter
        self._surface: Surface | None = None
        self._actor: Any = None
        plotter.set_background("white")

    def set_surface(self, surface: Surface) -> None:
        self._plotter.clear_actors()
        self._surface = surface
        self._actor = self._plotter.add_mesh(
            surface.shape, color="#ced4da", lighting=False, point_size=6, edge_color=_INK, edge_opacity=0.4,
            reset_camera=False, render=False,
        )  # fmt: skip
        if surface.volume is not None:
            hull = surface.volume.extract_surface(algorithm=None)
            self._plotter.add_mesh(hull, color="#868e96", opacity=0.12, reset_camera=False, render=False)

    def paint(self, colouring: Colouring) -> None:
        assert self._surface
        self._surface.paint(colouring.values)
        two_tone = not isinstance(colouring.colours, str)
        table = pv.LookupTable(
            list(colouring.colours) if two_tone else colouring.colours, n_values=2 if two_tone else 256
        )
        table.nan_color, table.scalar_range = "#adb5bd", colouring.limits
        mapper = self._actor.mapper
        mapper.SetLookupTable(table)
        mapper.SetScalarRange(colouring.limits)
        if self._surface.at_cells:
            mapper.SetScalarModeToUseCellFieldData()
        else:
            mapper.SetScalarModeToUsePointFieldData()
        mapper.SelectColorArray(VALUES)
        mapper.SetColorModeToMapScalars()
        mapper.ScalarVisibilityOn()
        for title in list(self._plotter.scalar_bars.keys()):
            self._plotter.remove_scalar_bar(title, render=False)
        bar = self._plotter.add_scalar_bar(
            colouring.title.replace("$", "").replace("|", "‖"),  # VTK would read these as mathematics
            mapper=mapper, color=_INK, n_labels=2 if two_tone else 5, n_colors=table.n_values, fmt="%.4g",
            position_x=0.15, position_y=0.02, width=0.7, height=0.17, title_font_size=18, label_font_size=16,
            vertical=False, unconstrained_font_size=True, fill=True, background_color="white", render=False,
        )  # fmt: skip
        bar.SetMaximumHeightInPixels(68)
        bar.SetBarRatio(0.22)
        bar.GetTitleTextProperty().SetLineOffset(-10)  # clear of the labels

    def outline(self, region: Array | None) -> None:
        """Draw a line around the samples where `region` is true, or remove it."""
        self._plotter.remove_actor("region", render=False)
        if self._surface and region is not None and (lines := self._surface.outline_of(region)).n_cells:
            self._plotter.add_mesh(
                lines,
                name="region",
                color="#e03131",
                line_width=2,
                lighting=False,
                reset_camera=False,
                render=False,
            )

    def show_edges(self, shown: bool) -> None:
        self._actor.prop.show_edges = shown

    def frame(self, flow: Flow) -> None:
        """Look squarely at a plane and obliquely at a volume, closing in on the samples if the far field is huge."""
        assert self._surface
        if flow.dimension == 2:
            right, up, towards = flow.frame.axes
        else:
            across, upwards = np.delete(np.eye(3), self._surface.normal.argmax(), axis=0)
            towards = np.cross(across, upwards) + 0.45 * across + 0.35 * upwards
            towards /= np.linalg.norm(towards)
            right = np.cross(upwards, towards) / np.linalg.norm(np.cross(upwards, towards))
            up = np.cross(towards, right)
        axes = np.array([right, up, towards])
        low, high = region_of_interest(flow, axes)
        width, height = self._plotter.window_size
        half_height = 0.53 * max((high - low)[1] / (1 - _BAR_SHARE), (high - low)[0] * height / width) or 1.0
        focus = ((low + high) / 2 - [0, half_height * _BAR_SHARE, 0]) @ axes
        camera = self._plotter.camera
        camera.SetFocalPoint(focus)
        camera.SetPosition(focus + towards * 2 * (np.ptp(flow.mesh.points, axis=0).max() or 1))
        camera.SetViewUp(up)
        camera.ParallelProjectionOn()
        camera.SetParallelScale(half_height)
        self._plotter.camera_set = True
        self._plotter.reset_camera_clipping_range()
