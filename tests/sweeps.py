"""Small tables of cases with exact solutions."""

import numpy as np
import pyvista as pv


def cylinder(radius, speed, around=32, out=10):
    """Potential flow past a cylinder, at the cells of a ring that fits it."""
    angle, r = np.meshgrid(np.linspace(0, 2 * np.pi, around + 1), np.geomspace(radius, 4, out + 1))
    mesh = (
        pv.StructuredGrid(r * np.cos(angle), r * np.sin(angle), 0 * r).cast_to_unstructured_grid().clean(tolerance=1e-9)
    )
    x, y, _ = mesh.cell_centers().points.T
    conjugate = speed * (1 - radius**2 / (x + 1j * y) ** 2)
    mesh.cell_data["U"] = np.column_stack([conjugate.real, -conjugate.imag, 0 * x])
    mesh.cell_data["p"] = (speed**2 - np.abs(conjugate) ** 2) / 2
    return mesh


def swirl(strength):
    """A 3D flow at the points of one mesh, with no pressure."""
    mesh = pv.ImageData(dimensions=(6, 6, 6), spacing=(0.2, 0.2, 0.2)).cast_to_unstructured_grid()
    x, y, z = mesh.points.T
    mesh.point_data["U"] = np.column_stack([-strength * y, strength * x, 1 + strength * z * (1 - z)])
    return mesh


def write_table(folder, make, rows):
    """`rows` are the keyword arguments of `make`; those named `around` change the mesh and are no parameters."""
    names = [name for name in rows[0] if name != "around"]
    lines = [",".join(["file", *names])]
    for index, row in enumerate(rows):
        make(**row).save(folder / f"case {index}.vtu")
        lines.append(",".join([f"case {index}.vtu", *(str(row[name]) for name in names)]))
    (folder / "cases.csv").write_text("\n".join(lines) + "\n")
    return folder / "cases.csv"


def cylinders(folder):
    grid = [(radius, speed) for radius in (0.5, 0.7, 0.85, 1.0) for speed in (1.0, 1.5, 2.0)]
    rows = [{"radius": r, "speed": s, "around": 28 + 4 * (index % 4)} for index, (r, s) in enumerate(grid)]
    return write_table(folder, cylinder, rows)


def swirls(folder):
    return write_table(folder, swirl, [{"strength": x} for x in (-1.0, -0.5, 0.0, 0.5, 1.0)])
