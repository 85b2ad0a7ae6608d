"""Write practice/ellipses/: a table of cases, each on its own mesh, and one more design to predict.

These are no simulations. Each is the exact potential flow of a unit stream past an ellipse of unit length, with no
friction, wake or lift, so it is smoother and quicker to learn than a solver's result.
"""

from pathlib import Path

import numpy as np
import pyvista as pv
from scipy.stats import qmc

CASES = 24


def ellipse(thickness, angle, around):
    """By Joukowski's map from a circle. The angle of attack is in degrees, and `around` counts the wall's cells."""
    radius, turn = (1 + thickness) / 4, np.exp(-1j * np.radians(angle))
    shift = (1 - thickness**2) / 16 * turn**2  # a quarter of the square of a focus
    circles = np.outer(
        np.geomspace(radius, 2.5, around // 3), turn * np.exp(2j * np.pi * np.linspace(0, 1, around + 1))
    )
    z = circles + shift / circles
    mesh = pv.StructuredGrid(z.real, z.imag, 0 * z.real).cast_to_unstructured_grid().clean(tolerance=1e-9)

    z = mesh.cell_centers().points @ [1, 1j, 0]
    circle = z * (1 + np.sqrt(1 - 4 * shift / z**2)) / 2
    conjugate = (circle**2 - radius**2) / (circle**2 - shift)
    mesh.cell_data["U"] = np.column_stack([conjugate.real, -conjugate.imag, 0 * z.real])
    mesh.cell_data["p"] = (1 - np.abs(conjugate) ** 2) / 2
    return mesh


folder = Path("practice/ellipses")
folder.mkdir(parents=True, exist_ok=True)
designs = qmc.scale(qmc.LatinHypercube(2, rng=0).random(CASES), [0.4, -30], [0.9, 30]).round(2)
lines = ["file,thickness,angle"]
for number, (thickness, angle) in enumerate(designs):
    ellipse(thickness, angle, around=48 + 4 * (number % 5)).save(folder / f"case_{number:02}.vtu")
    lines.append(f"case_{number:02}.vtu,{thickness},{angle}")
(folder / "cases.csv").write_text("\n".join(lines) + "\n")

unseen = ellipse(thickness=0.6, angle=12, around=58)
unseen.save(folder / "new_exact.vtu")
unseen.clear_data()
unseen.save(folder / "new_mesh.vtu")
