"""Cut the bundled `wake` sample from the project's OpenFOAM case. Usage: python resources/cut_wake.py CASE"""

import sys
from pathlib import Path

import numpy as np

import hpst_desktop as hpst


def front_faces(mesh, kept, corners_per_face):
    """The points on the mesh's front plane, and the kept cells' corners there, anticlockwise."""
    corners = mesh.cells.corners.indices.reshape(len(mesh.cells), -1)[kept]
    front = corners[mesh.points[corners, 2] == mesh.points[:, 2].min()].reshape(-1, corners_per_face)
    dx, dy = np.moveaxis(mesh.points[front, :2] - mesh.centres[kept, None, :2], 2, 0)
    used, faces = np.unique(np.take_along_axis(front, np.arctan2(dy, dx).argsort(), 1), return_inverse=True)
    return mesh.points[used, :2], faces.astype(np.int32)


steps = list(hpst.read_series(sys.argv[1]))
x, y, _ = steps[0].positions.T
window = (x >= -2) & (x <= 10) & (np.abs(y) <= 2)
points, quads = front_faces(steps[0].mesh, window, 4)
wall_points, wall_lines = front_faces(steps[0].patches["cylinder"].mesh, slice(None), 2)
np.savez_compressed(
    Path(__file__).parent / "hpst_resources" / "wake.npz",
    points=points,
    quads=quads,
    wall_points=wall_points,
    wall_lines=wall_lines,
    times=[step.time for step in steps],
    velocity=np.array([step.velocity[window, :2] for step in steps], np.float32),
    pressure=np.array([step.pressure[window] for step in steps], np.float32),
    wall_pressure=np.array([step.patches["cylinder"].pressure for step in steps], np.float32),
)
