"""Solutions of the Navier-Stokes equations, and meshes to put them on."""

import numpy as np
import pyvista as pv

import hpst_desktop as hpst


def grid(*lines):
    """Points with the first axis running fastest."""
    return np.column_stack([axis.ravel("F") for axis in np.meshgrid(*lines, indexing="ij")])


def block(*lines):
    return (
        pv.RectilinearGrid(*(np.asarray(x, float) for x in lines)).cast_to_structured_grid().cast_to_unstructured_grid()
    )


def polar(radii, angles):
    r, theta = np.meshgrid(radii, angles)
    return pv.StructuredGrid(r * np.cos(theta), r * np.sin(theta), 0 * r).cast_to_unstructured_grid()


def wedge(lengths, radii, half_angle=0.04):
    """One cell thick, about the x axis."""
    mesh = block(lengths, radii, [-1, 1])
    mesh.points[:, 2] *= np.tan(half_angle) * mesh.points[:, 1]
    return mesh


def on_mesh(mesh, velocity, at_cells=False, **others):
    """A flow from functions of (N, 3) positions."""
    mesh = mesh.copy()
    places, arrays = (mesh.cell_centers().points, mesh.cell_data) if at_cells else (mesh.points, mesh.point_data)
    arrays.update({name: function(np.array(places, float)) for name, function in {"U": velocity, **others}.items()})
    return hpst.Flow.from_pyvista(mesh)


def series_of(times, make):
    return hpst.Series(times, lambda step: make(times[step])).sharing_meshes()


def error(estimate, exact):
    """The RMS error, less its mean, over the standard deviation."""
    return np.std(estimate - exact) / np.std(exact)


def drifting_vortices(points, time, viscosity=0.05):
    """Taylor-Green vortices in a unit stream: the velocity and the kinematic pressure."""
    x, y, decay = points[:, 0] - time, points[:, 1], np.exp(-2 * viscosity * time)
    velocity = np.column_stack([1 + decay * np.sin(x) * np.cos(y), -decay * np.cos(x) * np.sin(y)])
    return velocity, decay**2 * (np.cos(2 * x) + np.cos(2 * y)) / 4


def kovasznay(points, viscosity=0.025):
    """A steady wake behind a grid."""
    x, y = points[:, 0], 2 * np.pi * points[:, 1]
    rate = 1 / (2 * viscosity) - np.hypot(1 / (2 * viscosity), 2 * np.pi)
    decay = np.exp(rate * x)
    return np.column_stack([1 - decay * np.cos(y), rate / (2 * np.pi) * decay * np.sin(y)]), -(decay**2) / 2


def lamb_oseen(points, centre, circulation, radius):
    dx, dy = (points[:, :2] - centre).T
    r2 = np.maximum(dx**2 + dy**2, 1e-30)
    return (-circulation / (2 * np.pi) * np.expm1(-r2 / radius**2) / r2)[:, None] * np.column_stack([-dy, dx])
