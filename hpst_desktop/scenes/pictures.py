"""Pictures with no display. This runs in a worker, since VTK crashes where it finds no OpenGL."""

import io
from collections.abc import Mapping

import numpy as np
import pyvista as pv
from PIL import Image
from vtkmodules.vtkCommonCore import vtkObject

from hpst_desktop.data.flow import Flow
from hpst_desktop.scenes.colours import Colouring
from hpst_desktop.scenes.framing import region_of_interest
from hpst_desktop.scenes.scene import Scene
from hpst_desktop.scenes.surface import Surface


def draw(flow: Flow, colourings: Mapping[str, Colouring], width: int) -> dict[str, bytes]:
    """A PNG for each colouring, as high as the flow's shape asks for."""
    vtkObject.GlobalWarningDisplayOff()  # it warns of the missing display before it turns to EGL
    extent = np.ptp(region_of_interest(flow, flow.frame.axes), axis=0)
    shape = extent[1] / extent[0] if flow.dimension == 2 and extent[0] else 0.6
    plotter = pv.Plotter(off_screen=True, window_size=[width, int(width * np.clip(shape * 1.2, 0.42, 0.8))])
    scene, pictures = Scene(plotter), {}
    scene.set_surface(Surface(flow))
    scene.frame(flow)
    for name, colouring in colourings.items():
        scene.paint(colouring)
        plotter.render()
        Image.fromarray(plotter.screenshot(return_img=True)).save(file := io.BytesIO(), "png")
        pictures[name] = file.getvalue()
    plotter.close()
    return pictures
