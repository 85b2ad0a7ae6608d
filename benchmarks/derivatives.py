"""Divergence and vorticity on a million cells, beside PyVista's `compute_derivative`.

The first step includes all that is derived from the mesh. A later step has new values on the same mesh.
"""

from copy import copy
from dataclasses import replace

import numpy as np
import pyvista as pv

import hpst_desktop as hpst
from hpst_desktop.plugin import divergence, vorticity
from measuring import median_seconds


def grid(*points):
    """A graded and gently waved block."""
    block = pv.RectilinearGrid(*(np.linspace(0, 1, count) ** 1.2 for count in points)).cast_to_structured_grid()
    block.points[:, 1] += 0.05 * np.sin(3 * block.points[:, 0])
    return block


def derive(flow):
    gradient = flow.velocity_gradient
    return divergence(gradient), vorticity(gradient)


def measure(name, dataset, location):
    places = dataset.points if location == "point" else dataset.cell_centers().points
    dataset.clear_data()
    getattr(dataset, f"{location}_data")["U"] = np.sin(3 * places[:, [1, 0, 2]])
    flow = hpst.Flow.from_pyvista(dataset)
    contenders = {
        "PyVista": lambda: dataset.compute_derivative(
            "U", gradient=False, divergence=True, vorticity=True, preference=location
        ),
        "first step": lambda: derive(replace(flow, mesh=copy(flow.mesh))),  # a copy keeps nothing derived
        "later step": lambda: derive(replace(flow)),
    }
    seconds = median_seconds(contenders, rounds=2)
    peer = seconds.pop("PyVista")
    ours = (f"{step} {time:.2f} s ({peer / time:.1f} times as fast);" for step, time in seconds.items())
    print(f"{name:11} at {location + 's':6} PyVista {peer:.2f} s;", *ours, flush=True)


meshes = {
    "hexahedra": lambda: grid(101, 101, 101).cast_to_unstructured_grid(),
    "quads": lambda: grid(1001, 1001, 1).cast_to_unstructured_grid(),
    "tetrahedra": lambda: grid(56, 56, 56).cast_to_unstructured_grid().triangulate(),
    "structured": lambda: grid(101, 101, 101),
    "image": lambda: pv.ImageData(dimensions=(101, 101, 101), spacing=(0.01, 0.01, 0.01)),
}
for name, make in meshes.items():
    dataset = make()
    for location in ("point", "cell"):
        measure(name, dataset, location)
