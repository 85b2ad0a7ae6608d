"""Write practice/channel.cgns: the exact laminar flow between two plates, stored as a finite-volume solver would."""

from pathlib import Path

import h5py
import numpy as np

LENGTH, GAP, MEAN_SPEED = 0.1, 0.01, 0.02  # m, m, m/s
DENSITY, VISCOSITY = 1000.0, 1e-3  # water, in kg/m³ and Pa s
ALONG, ACROSS = 40, 48  # cells


def label(group, name, kind, data_type="MT"):
    for key, text, size in (("name", name, 33), ("label", kind, 33), ("type", data_type, 3)):
        group.attrs.create(key, np.bytes_(text), dtype=f"S{size}")


def node(parent, name, kind, data=None):
    """CGNS is a tree of HDF5 groups, each with a kind and at most one array."""
    group = parent.create_group(name, track_order=True)
    group.attrs["flags"] = np.int32([1])
    if data is not None:
        group[" data"] = np.frombuffer(data.encode(), np.int8) if isinstance(data, str) else data
    data_type = "MT" if data is None else {"int8": "C1", "int32": "I4", "float32": "R4"}[group[" data"].dtype.name]
    label(group, name, kind, data_type)
    return group


def arrays(parent, **named):
    for name, values in named.items():
        node(parent, name, "DataArray_t", np.float32(values))


x, y = np.meshgrid(np.linspace(0, LENGTH, ALONG + 1), GAP * np.sin(np.linspace(0, np.pi / 2, ACROSS + 1)) ** 2)
along, across = (x[1:, 1:] + x[:-1, :-1]) / 2, (y[1:, 1:] + y[:-1, :-1]) / (2 * GAP)
ones, last_i, last_j = np.ones_like(along), ALONG + 1, ACROSS + 1
boundaries = {
    "inlet": ("BCInflow", [[1, 1], [1, last_j]]),
    "outlet": ("BCOutflow", [[last_i, 1], [last_i, last_j]]),
    "lower_wall": ("BCWall", [[1, 1], [last_i, 1]]),
    "upper_wall": ("BCWall", [[1, last_j], [last_i, last_j]]),
}

Path("practice").mkdir(exist_ok=True)
with h5py.File("practice/channel.cgns", "w", track_order=True) as file:
    label(file, "HDF5 MotherNode", "Root Node of HDF5 File")
    file[" format"] = np.frombuffer(b"IEEE_LITTLE_32\0", np.int8)
    file[" hdf5version"] = np.frombuffer(b"HDF5 Version 1.10.8".ljust(33, b"\0"), np.int8)
    node(file, "CGNSLibraryVersion", "CGNSLibraryVersion_t", np.float32([3.4]))
    base = node(file, "Base", "CGNSBase_t", np.int32([2, 2]))
    units = [list(unit.ljust(32).encode()) for unit in ("Kilogram", "Meter", "Second", "Kelvin", "Radian")]
    node(base, "DimensionalUnits", "DimensionalUnits_t", np.int8(units))
    zone = node(base, "Channel", "Zone_t", np.int32([[last_i, last_j], [ALONG, ACROSS], [0, 0]]))
    node(zone, "ZoneType", "ZoneType_t", "Structured")
    arrays(node(zone, "GridCoordinates", "GridCoordinates_t"), CoordinateX=x, CoordinateY=y)
    solution = node(zone, "Solution", "FlowSolution_t")
    node(solution, "GridLocation", "GridLocation_t", "CellCenter")
    arrays(
        solution,
        VelocityX=6 * MEAN_SPEED * across * (1 - across),
        VelocityY=0 * ones,
        Pressure=12 * VISCOSITY * MEAN_SPEED * (LENGTH - along) / GAP**2,
        Density=DENSITY * ones,
        ViscosityMolecular=VISCOSITY * ones,
    )
    conditions = node(zone, "ZoneBC", "ZoneBC_t")
    for name, (condition, corners) in boundaries.items():
        node(node(conditions, name, "BC_t", condition), "PointRange", "IndexRange_t", np.int32(corners))
