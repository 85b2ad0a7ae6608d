"""Write practice/piv/: DaVis text exports, made from the bundled wake and spoilt as PIV spoils a flow.

They show a cylinder of 10 mm in air at 0.15 m/s, so Re = 100, at 60 frames a second. The view lies behind the cylinder.
"""

from pathlib import Path

import numpy as np
from scipy.interpolate import CloughTocher2DInterpolator

import hpst_desktop as hpst

DIAMETER, SPEED = 10.0, 0.15  # mm, m/s
FRAMES = 25
NOISE, SPURIOUS, LOST = 0.02, 0.02, 0.03  # of the speed; then shares of the vectors

folder, random = Path("practice/piv"), np.random.default_rng(0)
folder.mkdir(parents=True, exist_ok=True)
wake = hpst.read_series("wake")
x, y = np.meshgrid(np.linspace(1, 5, 33), np.linspace(1.5, -1.5, 25))  # in diameters; DaVis starts at the top
points = np.column_stack([x.ravel(), y.ravel()])
in_reflection = np.hypot(*(points - [3, 0.6]).T) < 0.3
header = f'#DaVis 8.1.6 2D-vector 16 {x.shape[1]} {x.shape[0]} "position" "mm" "position" "mm" "velocity" "m/s"'

for step in range(FRAMES):
    flow = wake[step]
    velocity = CloughTocher2DInterpolator(flow.coordinates, flow.local_velocity)(points)
    velocity += random.normal(0, NOISE, velocity.shape)
    spurious = random.random(len(points)) < SPURIOUS
    velocity[spurious] = random.uniform(-1.5, 1.5, (spurious.sum(), 2))
    velocity[in_reflection | (random.random(len(points)) < LOST)] = 0
    rows = np.column_stack([DIAMETER * points, SPEED * velocity])
    np.savetxt(folder / f"B{step + 1:05}.txt", rows, "%.6g", "\t", header=header, comments="")
