import weakref
from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
from exact_flows import block, grid, on_mesh, polar, wedge

import hpst_desktop as hpst
from hpst_desktop.derivatives import gradient as service
from hpst_desktop.plugin import Cells, IndexLists, Mesh

MATRIX = np.array([[1, 2, 3], [-4, 5, 6], [7, -8, 0.5]])


def wave(points):
    x, y, z = points.T
    slopes = [np.cos(x) * np.cos(y) * np.cos(z), -np.sin(x) * np.sin(y) * np.cos(z), -np.sin(x) * np.cos(y) * np.sin(z)]
    return np.sin(x) * np.cos(y) * np.cos(z), np.column_stack(slopes)


def gradient_error(flow, field=wave):
    values, exact = field(flow.positions)
    return np.linalg.norm(flow.gradient(values) - exact[:, : flow.dimension]) / np.linalg.norm(exact)


def bare(mesh, place):
    return hpst.Flow.from_arrays(mesh.points) if place == "cloud" else on_mesh(mesh, np.ones_like, place == "cells")


def rough(mesh, size):
    spanned = np.ptp(mesh.points, axis=0) > 0
    mesh.points += np.random.default_rng(0).uniform(-size, size, mesh.points.shape) * spanned
    return mesh


def as_polyhedra(mesh):
    cells = []
    for cell in mesh.cell:
        faces = [n for face in cell.faces for n in (face.n_points, *face.point_ids)]
        cells += [len(faces) + 1, cell.n_faces, *faces]
    return pv.UnstructuredGrid(cells, [pv.CellType.POLYHEDRON] * mesh.n_cells, mesh.points)


def mixed():
    """Hexahedra, prisms and polyhedra, side by side."""
    line, parts = np.linspace(0, 1, 4), []
    for k, kind in enumerate(["hexahedra", "polyhedra", "prisms"]):
        part = block(line + k, line, line)
        if kind == "prisms":
            corners = part.cells_dict[12]
            part = pv.UnstructuredGrid(
                {13: np.vstack([corners[:, [0, 1, 2, 4, 5, 6]], corners[:, [0, 2, 3, 4, 6, 7]]])}, part.points
            )
        parts.append(as_polyhedra(part) if kind == "polyhedra" else part)
    return pv.merge(parts)


def quadratic(mesh):
    from vtkmodules.vtkFiltersGeometry import vtkLinearToQuadraticCellsFilter

    return pv.wrap(vtkLinearToQuadraticCellsFilter(input_data=mesh, output_points_precision=1).update().output)


LINE = np.linspace(0, 1, 6)
MESHES = {
    "quads": (lambda: rough(block(LINE, LINE), 0.05), None),
    "triangles": (lambda: rough(block(LINE, LINE), 0.05).triangulate(), None),
    "pixels": (lambda: pv.ImageData(dimensions=(4, 5, 1)), 12),
    "one cell thick": (lambda: block(LINE, [0, 0.1], 2 * LINE), 2),
    "two cells thick": (lambda: block(LINE, LINE, [0, 0.1, 0.2]), 0.2),
    "voxels": (lambda: pv.ImageData(dimensions=(4, 5, 4)), 36),
    "hexahedra": (lambda: rough(block(LINE, LINE, LINE), 0.04), None),
    "tetrahedra": (lambda: block(LINE, LINE, LINE).triangulate(), 1),
    "quadratic": (lambda: quadratic(block(LINE, LINE, LINE).triangulate()), 1),
    "mixed": (mixed, 3),
}


@pytest.mark.parametrize("at_cells", [False, True])
@pytest.mark.parametrize("name", MESHES)
def test_linear_fields_are_exact_and_weights_add_up(name, at_cells):
    make, size = MESHES[name]
    flow = on_mesh(make(), np.ones_like, at_cells)
    slopes = MATRIX[:, : flow.dimension]
    np.testing.assert_allclose(flow.gradient(1e5 + flow.coordinates @ slopes.T) - slopes, 0, atol=1e-8)
    assert flow.weights.sum() == pytest.approx(size) if size else flow.weights.min() > 0
    closed = sum(boundary.areas.sum(axis=0) for boundary in flow.boundaries.values())
    enclosed = sum(np.vdot(boundary.centres, boundary.areas) for boundary in flow.boundaries.values()) / flow.dimension
    np.testing.assert_allclose(closed, 0, atol=1e-9)
    assert enclosed == pytest.approx(flow.weights.sum(), rel=1e-3)


def cloud(count, dimension):
    return hpst.Flow.from_arrays(np.random.default_rng(1).uniform(0, 2, (count**dimension, dimension)))


def bent(count, dimension):
    mesh = block(*[np.sinh(np.linspace(0, 1.4, count))] * dimension)
    mesh.points[:, 1] += 0.1 * np.sin(mesh.points[:, 0])
    return mesh


@pytest.mark.parametrize(
    ("make", "dimension", "order"),
    [
        (cloud, 2, 3),
        (cloud, 3, 2),
        (lambda *size: bare(bent(*size), "points"), 2, 2),
        (lambda *size: bare(bent(*size), "cells"), 3, 2),
        (lambda *size: bare(bent(*size).triangulate(), "cells"), 2, 3),
        (lambda *size: bare(bent(*size).triangulate(), "points"), 3, 2),
    ],
)
def test_the_order_of_convergence(make, dimension, order):
    counts = np.array([20, 40, 80] if dimension == 2 else [10, 16, 26])
    errors = [gradient_error(make(count, dimension)) for count in counts]
    assert -np.polyfit(np.log(counts), np.log(errors), 1)[0] == pytest.approx(order, abs=0.4)


def test_40000_scattered_points_are_right_to_their_edges():
    assert gradient_error(hpst.Flow.from_arrays(np.random.default_rng(0).uniform(0, 2 * np.pi, (40_000, 2)))) < 1e-4


@pytest.mark.parametrize("place", ["points", "cells", "cloud"])
@pytest.mark.parametrize("triangles", [False, True])
def test_a_turned_mesh_stretched_1000_to_1(place, triangles):
    mesh = block(np.linspace(0, 3, 101), np.cumsum(np.minimum(3e-5 * 1.2 ** np.arange(90), 0.03))).rotate_z(30)
    flow = bare(mesh.triangulate() if triangles else mesh, place)
    assert gradient_error(flow) < 1e-3
    np.testing.assert_allclose(flow.gradient(flow.coordinates @ [2, 3]) / [2, 3], 1, atol=1e-6)


@pytest.mark.parametrize("place", ["points", "cells", "cloud"])
@pytest.mark.parametrize("depth", [[], [0, 0.02, 0.04, 0.06]])
def test_a_boundary_layer_on_a_wall_that_bends_by_many_cell_heights(place, depth):
    def layer(points):
        r, angle = np.hypot(*points.T[:2]), np.arctan2(points[:, 1], points[:, 0])
        rise = -np.expm1((1 - r) / 2e-3)
        slope = (np.sin(angle) * (1 - rise) / 2e-3 + 1j * np.cos(angle) * rise / r) * np.exp(1j * angle)
        return np.sin(angle) * rise, np.column_stack([slope.real, slope.imag, 0 * r])

    mesh = block(1 + np.append(0, np.cumsum(2e-5 * 1.1 ** np.arange(60))), np.linspace(0.5, 1, 40) ** 2, depth or [0])
    mesh.points[:, :2] = mesh.points[:, :1] * np.column_stack([np.cos(mesh.points[:, 1]), np.sin(mesh.points[:, 1])])
    assert gradient_error(bare(mesh, place), layer) < 1e-3


@pytest.mark.parametrize("at_cells", [False, True])
@pytest.mark.parametrize("shape", [(9, 7, 1), (9, 1, 7), (9, 7, 2), (6, 7, 8), (40, 30, 31)])
@pytest.mark.parametrize("kinked", [False, True])
def test_a_structured_block_has_the_gradient_of_its_cells_listed_one_by_one(shape, at_cells, kinked):
    mesh = pv.RectilinearGrid(*(np.sinh(np.linspace(0, 1, count)) for count in shape)).cast_to_structured_grid()
    mesh.points[:, 0] += 0.05 * mesh.points[:, 1] ** 2 + kinked * 0.3 * np.abs(mesh.points[:, 1] - 0.5)
    flows = [on_mesh(x, lambda p: wave(p)[1], at_cells) for x in (mesh, mesh.cast_to_unstructured_grid())]
    gaps = np.random.default_rng(0).random(len(flows[0])) < 0.1
    for structured, listed in (flows, [flow.masked(gaps, "gaps") for flow in flows]):
        np.testing.assert_allclose(structured.gradient(), listed.gradient(), atol=1e-9)
        assert structured.gradient_notes == listed.gradient_notes


@pytest.mark.parametrize("at_cells", [False, True])
def test_an_image_needs_no_neighbours_and_is_exact_for_quadratics(at_cells, monkeypatch):
    monkeypatch.setattr(hpst.Flow, "graph", None)
    flow = on_mesh(pv.ImageData(dimensions=(5, 6, 7), spacing=(1, 2, 3)), np.square, at_cells)
    np.testing.assert_allclose(flow.gradient(), 2 * flow.positions[:, :, None] * np.eye(3), atol=1e-9)


def test_a_mesh_and_its_stencils_are_freed_with_its_last_flow():
    flow = on_mesh(block(LINE, LINE), np.sin, True)
    flow.gradient()
    mesh = weakref.ref(flow.mesh)
    del flow
    assert mesh() is None


def halves(gap=0.0, upper_lines=6):
    return [block(np.linspace(0, 1, count), side * (gap + LINE)) for side, count in ((-1, 6), (1, upper_lines))]


def joined(parts, velocity, at_cells):
    for side, part in zip((-1, 1), parts, strict=True):
        places = part.cell_centers().points if at_cells else part.points
        (part.cell_data if at_cells else part.point_data)["U"] = velocity(np.array(places), side)
    return hpst.Flow.from_pyvista(pv.MultiBlock(parts))


@pytest.mark.parametrize("at_cells", [False, True])
@pytest.mark.parametrize("gap", [0, 0.002])
@pytest.mark.parametrize("slip", [0, 4])
def test_stencils_do_not_cross_a_plate(at_cells, gap, slip):
    def velocity(points, side):
        return np.outer(np.abs(points[:, 1]) + slip * (side + 2), [1, 0, 0])

    flow = joined(halves(gap), velocity, at_cells)
    np.testing.assert_allclose(flow.gradient()[:, 0, 1], np.repeat([-1, 1], len(flow) // 2), atol=1e-9)


def test_stencils_do_not_cross_a_named_baffle_whose_sides_share_their_points():
    mesh, plate = block(LINE, np.linspace(-1, 1, 11), LINE), block(LINE, [0], LINE)
    mesh.cell_data["U"] = np.outer(5 + np.abs(mesh.cell_centers().points[:, 1]), [1, 0, 0])
    flow = hpst.Flow.from_pyvista(pv.MultiBlock({"fluid": mesh, "baffle": plate}))
    np.testing.assert_allclose(flow.gradient()[:, 0, 1], np.sign(flow.positions[:, 1]), atol=1e-9)
    assert flow.boundaries["baffle"].sizes.sum() == pytest.approx(2)


@pytest.mark.parametrize("slip", [0, 4])
def test_a_cloud_shows_a_thin_body_by_its_velocity(slip):
    points = np.vstack([part.points for part in halves(0.08)])
    rise = np.abs(points[:, 1]) - 0.08 + slip * (np.sign(points[:, 1]) + 2)
    turn = np.array([[0.8, 0.6], [-0.6, 0.8]])
    flow = hpst.Flow.from_arrays(points[:, :2] @ turn, np.outer(rise, [1, 0]))
    np.testing.assert_allclose(flow.gradient()[:, 0] @ turn[1], np.sign(points[:, 1]), atol=1e-9)


@pytest.mark.parametrize(("at_cells", "upper_lines"), [(False, 6), (True, 6), (True, 11)])
def test_zones_are_joined_even_at_hanging_nodes(at_cells, upper_lines):
    flow = joined(halves(upper_lines=upper_lines), lambda points, _: 9 + points @ MATRIX.T, at_cells)
    np.testing.assert_allclose(flow.gradient() - MATRIX[:, :2], 0, atol=1e-9)
    assert hpst.analyze(flow, "threshold", level=0)["region_count"] == 1
    assert sum(boundary.sizes.sum() for boundary in flow.boundaries.values()) == pytest.approx(6)


def test_zones_give_the_same_gradient_as_one_block():
    def velocity(points, _=None):
        return 3 + np.sin(points[:, [1, 0, 0]])

    zones, whole = joined(halves(), velocity, True), on_mesh(block(LINE, np.linspace(-1, 1, 11)), velocity, True)
    orders = [np.lexsort(flow.positions.round(9).T) for flow in (zones, whole)]
    np.testing.assert_allclose(zones.gradient()[orders[0]], whole.gradient()[orders[1]], atol=1e-12)


def test_masked_vectors_stay_out_and_a_lone_one_says_why():
    points = grid(np.arange(12.0), np.arange(9.0))
    ring = np.abs(points - [5, 4]).max(axis=1) == 1
    flow = hpst.Flow.from_arrays(points, np.where(ring[:, None], np.nan, points**2))
    lone = (points == [5, 4]).all(axis=1)
    np.testing.assert_allclose(flow.gradient()[~ring & ~lone, 0, 0], 2 * points[~ring & ~lone, 0], atol=1e-9)
    assert np.isnan(flow.gradient()[ring | lone]).all()
    assert flow.gradient_notes == ["1 samples have no gradient (NaN): they have no valid neighbour."]


def test_a_stray_point_has_no_gradient():
    points = np.vstack([np.random.default_rng(0).uniform(size=(300, 2)), [9, 9]])
    assert np.isnan(hpst.Flow.from_arrays(points, points).gradient()[:, 0, 0]).nonzero()[0].tolist() == [300]


def aerofoil():
    angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    return np.column_stack([np.cos(angles), 0.1 * np.sin(angles) * (1 - np.cos(angles))])


@pytest.mark.parametrize(
    "make",
    [
        lambda: hpst.Flow.from_arrays(aerofoil(), aerofoil()),
        lambda: hpst.Flow.from_arrays(pv.Sphere().points, pv.Sphere().points),
        lambda: hpst.Flow.from_arrays(np.outer(np.arange(30), [1, 2]), np.ones((30, 2))),
        lambda: on_mesh(pv.Sphere(), np.ones_like),
        lambda: on_mesh(pv.Sphere(), np.ones_like, True),
        lambda: on_mesh(pv.lines_from_points(np.pad(aerofoil(), ((0, 0), (0, 1)))), np.ones_like),
    ],
)
def test_curves_and_surfaces_have_no_gradient_and_say_so(make):
    result = hpst.analyze(make())
    assert np.isnan(result["divergence"]).all()
    assert f"{len(result.flow)} samples have no gradient (NaN): they lie on a" in result.notes[0]


def test_a_cloud_weighs_its_points_by_area_and_leaves_a_body_out():
    points = np.random.default_rng(0).uniform(-1, 1, (6000, 2)) ** 3
    points = np.vstack([points[np.hypot(*points.T) > 0.5], polar([0.5], np.linspace(0, 6.28, 150)).points[:, :2]])
    assert hpst.Flow.from_arrays(points).weights.sum() == pytest.approx(4 - np.pi / 4, rel=0.05)


def test_the_value_of_a_polygon_lies_at_its_centroid():
    points = [[0, 0], [0.25, 0], [0.5, 0], [1, 0], [1, 1], [0, 1]]
    mesh = Mesh(np.array(points), Cells.of_faces(IndexLists(np.array([0, 6]), np.arange(6))))
    np.testing.assert_allclose(mesh.centres, [[0.5, 0.5, 0]])


def stagnation(points):
    """Onto the plane x = 0, turning as a solid about the x axis."""
    return np.column_stack([-2 * points[:, 0], points[:, 1], 3 * points[:, 1]])


@pytest.mark.parametrize("declared", [False, True])
def test_axisymmetric_flow_has_its_terms_around_the_axis(declared):
    flow = on_mesh(block(LINE, LINE), stagnation) if declared else on_mesh(wedge(LINE, LINE), stagnation, True)
    result = hpst.analyze(replace(flow, axisymmetric="x") if declared else flow)
    np.testing.assert_allclose(result["divergence"], 0, atol=1e-9)
    np.testing.assert_allclose(result["swirling_strength"], 3)
    assert result["volume"] == pytest.approx(np.pi)


def test_a_wedge_as_openfoam_writes_it_with_prisms_on_the_axis():
    mesh = wedge(LINE, LINE)
    corners = mesh.cells_dict[12]
    cells = {13: corners[:5][:, [0, 3, 7, 1, 2, 6]], 12: corners[5:]}
    flow = on_mesh(pv.UnstructuredGrid(cells, mesh.points.astype(np.float32)), stagnation, True)
    np.testing.assert_allclose(hpst.analyze(flow)["divergence"], 0, atol=1e-4)
    assert flow.weights.sum() == pytest.approx(np.pi, rel=1e-4)


def test_the_steps_of_a_series_share_their_stencils(tmp_path, monkeypatch):
    for step in range(3):
        hpst.write(on_mesh(block(LINE, LINE), lambda x, step=step: x * step, True), tmp_path / f"step{step}.vtu")
    built, build = [], service._build
    monkeypatch.setattr(service, "_build", lambda *given: built.append(1) or build(*given))
    assert [flow.gradient()[0, 0, 0] for flow in hpst.read_series(tmp_path)] == pytest.approx([0, 1, 2])
    assert len(built) == 1


def test_a_mesh_that_moves_gets_new_stencils():
    series = hpst.Series([1, 2], lambda step: hpst.Flow.from_arrays(grid(LINE, LINE) * (step + 1), grid(LINE, LINE)))
    assert [flow.gradient()[0, 0, 0] for flow in series.sharing_meshes()] == pytest.approx([1, 0.5])
