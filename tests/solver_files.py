"""Files in each solver's format. All hold the flow of `truth`, by default on a 5 x 4 grid of points."""

import h5py
import meshio
import numpy as np
import pyvista as pv
from vtkmodules.vtkIOExodus import vtkExodusIIWriter

import truth


class Grid:
    def __init__(self, nx, ny):
        self.nx, self.ny, self.points, self.quads = nx, ny, truth.grid(nx, ny), truth.quads(nx, ny)
        self.centres, self.width = self.points[self.quads].mean(axis=1), self.points[:, 0].max()
        self.inlet = nx * (np.arange(ny - 1)[:, None] + [1, 0])
        self.edge_count = nx * (ny - 1) + ny * (nx - 1)


SMALL = Grid(5, 4)


def wide(vectors):
    return np.pad(vectors, ((0, 0), (0, 1)))


def plane(at_cells=False, grid=SMALL):
    mesh = pv.UnstructuredGrid({pv.CellType.QUAD: grid.quads}, wide(grid.points))
    stored, places = (mesh.cell_data, grid.centres) if at_cells else (mesh.point_data, grid.points)
    stored["U"], stored["p"] = wide(truth.velocity(places)), truth.pressure(places)
    return mesh


def _edges(grid):
    """Each edge of the grid with the cells on its two sides, the second being None on the boundary."""
    edges = {}
    for cell, corners in enumerate(grid.quads.tolist()):
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
            if (b, a) in edges:
                edges[b, a][1] = cell
            else:
                edges[a, b] = [cell, None]
    inner = {edge: cells for edge, cells in edges.items() if cells[1] is not None}
    inlet = {edge: edges[edge] for edge in map(tuple, grid.inlet.tolist())}
    return inner, inlet, {edge: cells for edge, cells in edges.items() if edge not in inner and edge not in inlet}


def openfoam(case, times=("0", "0.5", "10"), pressure_dimensions="0 2 -2", shift=0.0, grid=SMALL):
    def put(name, kind, body):
        (case / name).parent.mkdir(parents=True, exist_ok=True)
        (case / name).write_text(
            f"FoamFile {{ version 2.0; format ascii; class {kind}; object {name.split('/')[-1]}; }}\n{body}\n"
        )

    def listed(items):
        lines = [f"({' '.join(map(str, item))})" if isinstance(item, list) else str(item) for item in items]
        return f"{len(lines)}\n(\n" + "\n".join(lines) + "\n)"

    (inner, inlet, walls), count = _edges(grid), len(grid.points)
    sides = {**dict(sorted(inner.items(), key=lambda item: item[1])), **inlet, **walls}
    faces = (
        [[a, b, b + count, a + count] for a, b in sides] + grid.quads[:, ::-1].tolist() + (grid.quads + count).tolist()
    )
    points = np.vstack([wide(grid.points), wide(grid.points) + [0, 0, 0.1]]) + [shift, 0, 0]
    put("constant/polyMesh/points", "vectorField", listed(points.tolist()))
    put("constant/polyMesh/faces", "faceList", listed([f"4({' '.join(map(str, face))})" for face in faces]))
    put(
        "constant/polyMesh/owner",
        "labelList",
        listed([cells[0] for cells in sides.values()] + 2 * [*range(len(grid.quads))]),
    )
    put(
        "constant/polyMesh/neighbour",
        "labelList",
        listed([cells[1] for cells in sides.values() if cells[1] is not None]),
    )
    patches = [
        ("inlet", "patch", len(inlet)),
        ("walls", "wall", len(walls)),
        ("frontAndBack", "empty", 2 * len(grid.quads)),
    ]
    starts = np.cumsum([len(inner), len(inlet), len(walls)])
    entries = [
        f"{name} {{ type {kind}; nFaces {n}; startFace {s}; }}"
        for (name, kind, n), s in zip(patches, starts, strict=True)
    ]
    put("constant/polyMesh/boundary", "polyBoundaryMesh", listed(entries))
    put("system/controlDict", "dictionary", "writeControl timeStep; writeInterval 1; deltaT 1; timeFormat general;")
    boundary = (
        "boundaryField { inlet { type zeroGradient; } walls { type zeroGradient; } frontAndBack { type empty; } }"
    )
    centres = grid.centres + [shift, 0]
    for time in times:
        values = wide(truth.velocity(centres)) * (time == times[-1])
        field = f"internalField nonuniform List<vector> {listed(values.tolist())};"
        put(f"{time}/U", "volVectorField", f"dimensions [0 1 -1 0 0 0 0];\n{field}\n{boundary}")
        field = f"internalField nonuniform List<scalar> {listed(truth.pressure(centres).tolist())};"
        put(f"{time}/p", "volScalarField", f"dimensions [{pressure_dimensions} 0 0 0 0];\n{field}\n{boundary}")
    return case


def cgns_node(parent, name, label, data=None):
    group = parent.create_group(name, track_order=True)
    values = np.frombuffer(data.encode(), np.int8) if isinstance(data, str) else np.asarray(data)
    kind = "MT" if data is None else {"int8": "C1", "float32": "R4", "float64": "R8"}.get(values.dtype.name, "I4")
    for key, text, size in (("name", name, 33), ("label", label, 33), ("type", kind, 3)):
        group.attrs.create(key, np.bytes_(text), dtype=f"S{size}")
    group.attrs["flags"] = np.array([1], np.int32)
    if data is not None:
        group[" data"] = values.astype(np.int32) if kind == "I4" else values
    return group


def cgns(path, grid=SMALL):
    """Two bases, in millimetres: a structured zone with momentum at cells and a ghost layer, and a solid beside it."""
    with h5py.File(path, "w", track_order=True) as file:
        for key, text, size in (
            ("name", "HDF5 MotherNode", 33),
            ("label", "Root Node of HDF5 File", 33),
            ("type", "MT", 3),
        ):
            file.attrs.create(key, np.bytes_(text), dtype=f"S{size}")
        file[" format"] = np.frombuffer(b"IEEE_LITTLE_32\0", np.int8)
        file[" hdf5version"] = np.frombuffer(b"HDF5 Version 1.10.8".ljust(33, b"\0"), np.int8)
        cgns_node(file, "CGNSLibraryVersion", "CGNSLibraryVersion_t", np.float32([3.4]))
        for index, zones in enumerate([("left",), ("right", "block")]):
            base = cgns_node(file, f"Base{index}", "CGNSBase_t", [2, 2])
            units = "".join(unit.ljust(32) for unit in ("Kilogram", "Millimeter", "Second", "Kelvin", "Radian"))
            cgns_node(
                base, "DimensionalUnits", "DimensionalUnits_t", np.frombuffer(units.encode(), np.int8).reshape(5, 32)
            )
            for name in zones:
                (_structured_zone if name != "right" else _unstructured_zone)(base, name, grid)
    return path


def _zone(base, name, kind, sizes, points, shape):
    zone = cgns_node(base, name, "Zone_t", sizes)
    cgns_node(zone, "ZoneType", "ZoneType_t", kind)
    coordinates = cgns_node(zone, "GridCoordinates", "GridCoordinates_t")
    for axis, values in zip("XY", points.T, strict=True):
        cgns_node(coordinates, f"Coordinate{axis}", "DataArray_t", values.reshape(shape))
    return zone


def _solution(zone, centres, shape, ghosts):
    solution = cgns_node(zone, "Solution", "FlowSolution_t")
    cgns_node(solution, "GridLocation", "GridLocation_t", "CellCenter")
    if ghosts:
        cgns_node(solution, "Rind", "Rind_t", [1, 1, 1, 1])
    density, (u, v) = 1 + centres[:, 0], truth.velocity(centres).T
    for name, values in {
        "Density": density,
        "MomentumX": density * u,
        "MomentumY": density * v,
        "Pressure": truth.pressure(centres),
    }.items():
        cgns_node(solution, name, "DataArray_t", np.pad(values.reshape(shape), ghosts, constant_values=99))


def _structured_zone(base, name, grid):
    sizes = [[grid.nx, grid.ny], [grid.nx - 1, grid.ny - 1], [0, 0]]
    zone = _zone(
        base, name, "Structured", sizes, grid.points + [2 * grid.width * (name == "block"), 0], (grid.ny, grid.nx)
    )
    if name != "block":
        _solution(zone, grid.centres, sizes[1][::-1], ghosts=1)
        inlet = cgns_node(cgns_node(zone, "ZoneBC", "ZoneBC_t"), "inlet", "BC_t", "BCInflow")
        cgns_node(inlet, "PointRange", "IndexRange_t", [[1, 1], [1, grid.ny]])


def _unstructured_zone(base, name, grid):
    cells, last = len(grid.quads), len(grid.quads) + len(grid.inlet)
    zone = _zone(base, name, "Unstructured", [[len(grid.points)], [cells], [0]], grid.points + [grid.width, 0], -1)
    edges = np.column_stack([np.full(len(grid.inlet), 3), grid.inlet + grid.nx])
    for label, kind, span, nodes in (("cells", 7, [1, cells], grid.quads + 1), ("edges", 20, [cells + 1, last], edges)):
        section = cgns_node(zone, label, "Elements_t", [kind, 0])
        cgns_node(section, "ElementRange", "IndexRange_t", span)
        cgns_node(section, "ElementConnectivity", "DataArray_t", nodes.ravel())
    _solution(zone, grid.centres + [grid.width, 0], -1, ghosts=0)
    outlet = cgns_node(cgns_node(zone, "ZoneBC", "ZoneBC_t"), "outlet", "BC_t", "BCOutflow")
    cgns_node(outlet, "GridLocation", "GridLocation_t", "EdgeCenter")
    cgns_node(outlet, "PointList", "IndexArray_t", np.arange(cells, last)[:, None] + 1)


def ensight(path, binary=False, grid=SMALL):
    def text(line):
        return line.encode().ljust(80, b"\0") if binary else line.encode() + b"\n"

    def numbers(values):
        values = np.asarray(values)
        if binary:
            return values.astype("<i4" if values.dtype.kind == "i" else "<f4").tobytes()
        lines = values.reshape(len(values), -1).tolist()
        return "".join(
            "".join(f"{x:10d}" if isinstance(x, int) else f"{x:12.5e}" for x in row) + "\n" for row in lines
        ).encode()

    parts = [
        ("fluid", grid.points, "quad4", grid.quads),
        ("inlet", grid.points[:: grid.nx], "bar2", grid.inlet // grid.nx),
    ]
    geometry = text("C Binary") * binary + b"".join(map(text, ["a grid", "of quads", "node id off", "element id off"]))
    fields = {"vel": text("velocity"), "scl": text("pressure")}
    for number, (name, points, kind, cells) in enumerate(parts, 1):
        start = text("part") + numbers([number])
        geometry += start + text(name) + text("coordinates") + numbers([len(points)]) + numbers(wide(points).T.ravel())
        geometry += text(kind) + numbers([len(cells)]) + numbers(cells + 1)
        fields["vel"] += start + text("coordinates") + numbers(wide(truth.velocity(points)).T.ravel())
        fields["scl"] += start + text("coordinates") + numbers(truth.pressure(points))
    for suffix, content in {"geo": geometry, **fields}.items():
        path.with_suffix(f".{suffix}").write_bytes(content)
    variables = f"scalar per node: pressure {path.stem}.scl\nvector per node: velocity {path.stem}.vel\n"
    path.write_text(f"FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: {path.stem}.geo\nVARIABLE\n{variables}")
    return path


def exodus(path, grid=SMALL):
    mesh = plane(grid=grid)
    mesh.cell_data["ObjectId"] = np.ones(mesh.n_cells, np.int32)
    writer = vtkExodusIIWriter()
    writer.SetFileName(str(path))
    writer.SetInputData(mesh)
    writer.Write()
    return path


def with_meshio(path, grid=SMALL, **settings):
    data = {"velocity": wide(truth.velocity(grid.points)), "pressure": truth.pressure(grid.points)}
    meshio.write(path, meshio.Mesh(wide(grid.points), [("quad", grid.quads)], data), **settings)
    return path


def fluent(path, grid=SMALL):
    """An ASCII case with binary data, as a pair of files."""
    text = f'(0 "a grid")\n(2 2)\n(10 (0 1 {len(grid.points):x} 0 2))\n(12 (0 1 {len(grid.quads):x} 0))\n(13 (0 1 {grid.edge_count:x} 0))\n'
    text += f"(10 (1 1 {len(grid.points):x} 1 2)(\n{truth.rows(grid.points)}))\n(12 (2 1 {len(grid.quads):x} 1 3))\n"
    first, zones = 1, [("interior", "inside", 2), ("velocity-inlet", "inlet", 10), ("wall", "walls", 3)]
    for zone, (edges, (_, _, kind)) in enumerate(zip(_edges(grid), zones, strict=True), 3):
        lines = "".join(
            f"{a + 1:x} {b + 1:x} {c + 1:x} {0 if d is None else d + 1:x}\n" for (a, b), (c, d) in edges.items()
        )
        text += f"(13 ({zone:x} {first:x} {first + len(edges) - 1:x} {kind:x} 2)(\n{lines}))\n"
        first += len(edges)
    text += "".join(
        f"(45 ({zone} {kind} {name})())\n" for zone, (kind, name, _) in enumerate([("fluid", "fluid", 0), *zones], 2)
    )
    path.write_text(text)
    data = b'(0 "results")\n(4 (60 0 0 1 2 4 4 4 8 8 8 4))\n'
    for number, values in zip(
        (1, 111, 112), (truth.pressure(grid.centres), *truth.velocity(grid.centres).T), strict=True
    ):
        data += (
            b"(3300 (%d 2 1 0 1 1 %d)\n(" % (number, len(grid.quads))
            + values.tobytes()
            + b")\nEnd of Binary Section   3300)\n"
        )
    path.with_suffix(".dat").write_bytes(data)
    return path


def fluent_cff(path, grid=SMALL):
    def put(file, name, data=None, **attributes):
        node = file.require_group(name) if data is None else file.create_dataset(name, data=data)
        node.attrs.update({key: np.array([value], np.uint64) for key, value in attributes.items()})

    def zones(file, kind, names, **columns):
        put(file, f"meshes/1/{kind}/zoneTopology", nZones=len(names))
        file[f"meshes/1/{kind}/zoneTopology/name"] = np.array([";".join(names)], "S")
        for key, values in {"dimension": 2, "childZoneId": 0, **columns}.items():
            file[f"meshes/1/{kind}/zoneTopology/{key}"] = np.broadcast_to(values, len(names))

    groups, nodes, faces, count = _edges(grid), len(grid.points), grid.edge_count, len(grid.quads)
    edges, ends = {edge: cells for group in groups for edge, cells in group.items()}, np.cumsum(list(map(len, groups)))
    with h5py.File(path, "w") as file:
        put(file, "settings")
        put(
            file,
            "meshes/1",
            dimension=2,
            nodeCount=nodes,
            faceCount=faces,
            cellCount=count,
            nodeOffset=0,
            faceOffset=0,
            cellOffset=0,
        )
        zones(file, "nodes", ["nodes"], id=1, minId=1, maxId=nodes)
        zones(file, "cells", ["fluid"], id=2, minId=1, maxId=count, cellType=3, zoneType=1)
        spans = {"minId": [1, *(ends[:-1] + 1)], "maxId": ends, "shadowZoneId": 0, "flags": 0}
        zones(file, "faces", ["inside", "inlet", "walls"], id=[3, 4, 5], faceType=2, zoneType=[2, 10, 3], **spans)
        put(file, "meshes/1/nodes/coords/1", grid.points, minId=1, maxId=nodes)
        for name in ("cells/ctype", "faces/nodes", "faces/c0", "faces/c1"):
            put(file, f"meshes/1/{name}", nSections=1)
        put(file, "meshes/1/cells/ctype/1", elementType=3, minId=1, maxId=count)
        put(file, "meshes/1/faces/nodes/1", minId=1, maxId=faces)
        put(file, "meshes/1/faces/nodes/1/nnodes", np.full(faces, 2))
        put(file, "meshes/1/faces/nodes/1/nodes", np.ravel(list(edges)) + 1)
        put(file, "meshes/1/faces/c0/1", [cells[0] + 1 for cells in edges.values()], minId=1, maxId=faces)
        put(file, "meshes/1/faces/c1/1", [cells[1] + 1 for cells in groups[0].values()], minId=1, maxId=ends[0])
    with h5py.File(path.with_name(path.name.replace(".cas", ".dat")), "w") as file:
        put(file, "settings")
        file["results/1/phase-1/cells/fields"] = np.array(["SV_U;SV_V;SV_P;"], "S")
        file["results/1/phase-1/faces/fields"] = np.array([""], "S1")
        for name, values in zip(("SV_U", "SV_V", "SV_P"), truth.table(grid.centres).T[2:], strict=True):
            put(file, f"results/1/phase-1/cells/{name}", nSections=1)
            put(file, f"results/1/phase-1/cells/{name}/1", values, minId=1, maxId=count)
    return path


def nek5000(path, steps=2, order="<", count=2):
    """A row of elements of 3 x 3 nodes, stored in reverse. Only the first file has coordinates."""
    elements = [truth.grid(3, 3) + [shift, 0] for shift in reversed(range(count))]
    for step in range(1, steps + 1):
        stored = "XUP" if step == 1 else "UP"
        blocks = {"X": np.asarray, "U": truth.velocity, "P": truth.pressure}
        header = f"#std 8 3 3 1 {count} {count} {0.5 * step:.13E} {step} 0 1 {stored}".ljust(132).encode()
        values = np.concatenate([blocks[letter](nodes).T.ravel() for letter in stored for nodes in elements])
        numbers = np.array(6.54321, order + "f4"), np.arange(count, 0, -1, order + "i4"), values.astype(order + "f8")
        path.with_name(f"{path.stem}0.f{step:05d}").write_bytes(header + b"".join(x.tobytes() for x in numbers))
    path.write_text(f"filetemplate: {path.stem}%01d.f%05d\nfirsttimestep: 1\nnumtimesteps: {steps}\n")
    return path


def su2_restart(path, table=None):
    x, y, u, v, p = (truth.table() if table is None else table).T
    columns = {"x": x, "y": y, "Density": 2 + 0 * x, "X-Momentum": 2 * u, "Y-Momentum": 2 * v, "Pressure": p}
    names = b"".join((name.encode() + b"\0").ljust(33, b"\xe9") for name in columns)
    header = np.array([535532, len(columns), len(x), 0, 0], "<i4").tobytes()
    path.write_bytes(header + names + np.column_stack(list(columns.values())).tobytes())
    return path
