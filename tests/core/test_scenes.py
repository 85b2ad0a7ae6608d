"""What is drawn, short of OpenGL."""

import numpy as np
import pytest
import pyvista as pv
from vtkmodules.vtkFiltersSources import vtkCellTypeSource

import hpst_desktop as hpst
from hpst_desktop.scenes import overlays
from hpst_desktop.scenes.colours import colouring
from hpst_desktop.scenes.deriving import having_drawn_field
from hpst_desktop.scenes.framing import camera_for
from hpst_desktop.scenes.geometry import geometry_of
from hpst_desktop.scenes.legend import ticks
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.raster import Raster
from hpst_desktop.scenes.surface import VALUES, VELOCITY


def covered(flow, points):
    surface = geometry_of(flow).whole
    return np.isfinite(surface.sampled({VALUES: np.ones(len(flow))}, surface.plane.flat(np.array(points)))[VALUES])


@pytest.mark.parametrize("cell_type", ["HEXAHEDRON", "TETRA", "WEDGE", "POLYHEDRON", "QUADRATIC_HEXAHEDRON"])
def test_a_slice_carries_a_linear_field_on_any_cell(cell_type):
    source = vtkCellTypeSource(cell_type=pv.CellType[cell_type], blocks_dimensions=(4, 4, 4))
    source.Update()
    grid = pv.wrap(source.GetOutput())
    grid.points = np.asarray(grid.points, float)
    grid["U"] = np.column_stack([grid.points @ [1, 2, 3], grid.points[:, :2]])
    flow = hpst.Flow.from_pyvista(grid)
    size = np.ptp(grid.points[:, 2])
    for at in (0.37 * size, 0.5 * size, 0.0):
        shape = geometry_of(flow).slice(2, at).painted({VALUES: flow.velocity[:, 0]})
        assert shape.area == pytest.approx(size**2, rel=1e-4)
        np.testing.assert_allclose(shape[VALUES], shape.points @ [1, 2, 3], atol=1e-4)


@pytest.mark.parametrize("location", ["point", "cell"])
@pytest.mark.parametrize("tetrahedra", [False, True])
def test_a_slice_alone_has_the_divergence_that_the_whole_volume_gives_it(location, tetrahedra, monkeypatch):
    monkeypatch.setattr("hpst_desktop.scenes.deriving.LARGE_VOLUME", 0)
    grid = pv.RectilinearGrid(*[np.linspace(0, 1, n) ** 1.2 for n in (9, 9, 20)]).cast_to_unstructured_grid()
    grid = grid.triangulate() if tetrahedra else grid
    places = grid.points if location == "point" else grid.cell_centers().points
    getattr(grid, f"{location}_data")["U"] = np.sin(3 * places + places[:, ::-1])
    flow = hpst.Flow.from_pyvista(grid)
    near = having_drawn_field(hpst.Result(flow=flow), Look("divergence", slice="z", slice_at=0.4))["divergence"]
    drawn, whole = geometry_of(flow).slice(2, 0.4).rows, hpst.analyze(flow)["divergence"]
    assert np.isfinite(near).mean() < 0.2
    np.testing.assert_allclose(near[drawn], whole[drawn], atol=1e-9)
    for look in (Look("divergence", threshold=True), Look("divergence", isosurface=True)):
        np.testing.assert_array_equal(having_drawn_field(hpst.Result(flow=flow), look)["divergence"], whole)


@pytest.mark.parametrize("location", ["point", "cell"])
def test_each_pixel_of_a_raster_shows_the_cell_that_vtk_finds_there(location):
    ring = pv.Disc(inner=0.3, outer=1, r_res=9, c_res=50).rotate_z(3).merge(pv.Line((2, 0, 0), (3, 0, 0)))
    ring.clear_data()
    count = ring.n_points if location == "point" else ring.n_cells
    values = ring.points @ [1.0, 2, 0] if location == "point" else np.random.default_rng(0).random(count)
    getattr(ring, f"{location}_data")["f"] = values
    flow = hpst.Flow.from_pyvista(ring)
    surface, values = geometry_of(flow).whole, flow.fields["f"]
    image = Raster(surface, (-0.5, -1.25, 1.5, 0.75), 1 / 32, location == "point").image(surface.carried(values))
    x, y = np.meshgrid(*(low + (np.arange(64) + 0.5) / 32 for low in (-0.5, -1.25)))
    expected = surface.sampled({VALUES: values}, np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]))[VALUES]
    assert 0.3 < image.inside.mean() < 0.7
    agree = np.isclose(np.where(image.inside, image.values, np.nan).ravel(), expected, atol=1e-5, equal_nan=True)
    assert agree.mean() > 0.999  # VTK lets a quad reach a little beyond its edges


def joukowski_cloud(around, heights, no_slip):
    """An O-grid's points round an aerofoil with a sharp tail, with the cells thrown away."""
    angles = np.linspace(0, 2 * np.pi, around, endpoint=False)
    angles += 0.35 * (1 - np.cos(angles)) * no_slip  # so that the two walls' points do not face each other
    rings = -0.1 + 1.1 * (1 + np.array(heights))[:, None] * np.exp(1j * angles)
    places = (rings + 1 / rings).ravel()
    speed = np.repeat(np.tanh(50 * np.array(heights)) if no_slip else np.ones(len(heights)), around)
    return hpst.Flow.from_arrays(np.column_stack([places.real, places.imag]), np.column_stack([speed, 0 * speed]))


@pytest.mark.parametrize(("no_slip", "first"), [(True, 1e-4), (False, 0.03)])
def test_a_point_clouds_thin_trailing_edge_stays_open(no_slip, first):
    flow = joukowski_cloud(160, [0, *np.geomspace(first, 3, 40)], no_slip)
    along = np.linspace(-1.9, 1.85, 300)
    assert not covered(flow, np.column_stack([along, 0 * along])).any()
    ring = -0.1 + 1.1 * 1.02 * np.exp(1j * np.linspace(0, 2 * np.pi, 500))
    assert covered(flow, np.column_stack([(ring + 1 / ring).real, (ring + 1 / ring).imag])).all()


def test_samples_along_an_outline_are_not_filled_in():
    assert geometry_of(joukowski_cloud(200, [0], no_slip=False)).whole.shape.area == 0


def test_a_missing_vector_is_a_hole_of_its_own_size():
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(5.0), np.arange(5.0)))
    flow = hpst.Flow.from_arrays(np.column_stack([x, y]), np.where((x == 2) & (y == 2), np.nan, [x, y]).T)
    assert covered(flow, [[2, 2], [2.45, 2], [2.55, 2]]).tolist() == [False, False, True]


def test_a_body_in_a_huge_far_field_is_framed(shared):
    flow = hpst.read(shared / "corpus/openfoam/airfoil_rans/case.foam")
    camera, body = camera_for(flow), flow.patches["walls"].mesh.points
    assert (np.abs(body - camera.focus)[:, :2] < camera.reach).all()
    assert np.ptp(body[:, 0]) > 0.35 * 2 * camera.reach[0]


def test_arrows_and_streamlines_follow_a_rotation_on_a_tilted_plane():
    axes = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 3000))
    flow = hpst.Flow.from_arrays(np.column_stack([x, y]) @ axes[:2], np.column_stack([-y, x]) @ axes[:2])
    surface, named = geometry_of(flow).whole, {VALUES: flow.speed, VELOCITY: flow.velocity}
    ends = overlays.arrows(surface, named, flow.positions, camera_for(flow), (400, 400)).points.reshape(-1, 6, 3)
    middles, shafts = ends[:, :2].mean(axis=1), ends[:, 1] - ends[:, 0]
    assert len(ends) > 100
    np.testing.assert_allclose(np.einsum("ni,ni->n", middles, shafts), 0, atol=1e-6)
    assert (np.cross(middles, shafts) @ np.cross(axes[0], axes[1]) > 0).all()
    traced = overlays.plane_streamlines(surface, named, camera_for(flow), (400, 400))
    lines = np.split(traced.line_connectivity, traced.line_offsets[1:-1])
    assert len(lines) > 8
    assert max(np.ptp(np.linalg.norm(traced.points[line], axis=1)) for line in lines) < 1e-3


def test_contours_stop_at_samples_with_no_value():
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(9.0), np.arange(9.0)))
    surface = geometry_of(hpst.Flow.from_arrays(np.column_stack([x, y]))).whole
    lines = overlays.contours(surface, np.where((x == 4) & (y == 4), np.nan, x), (0, 8))
    assert lines.n_cells > 50
    np.testing.assert_allclose(lines.points[:, 0], lines[VALUES], atol=1e-6)


def test_a_range_resists_wild_vectors_and_centres_a_signed_field():
    values, valid = np.random.default_rng(0).normal(10, 1, 2000), np.ones(2000, bool)
    values[:100] = 500
    assert colouring("speed", values, valid, None, raw=True).limits[1] < 20
    signed = colouring("v", values[100:] - 9, valid[100:], None)
    assert (signed.colours, signed.limits[0]) == ("coolwarm", -signed.limits[1])


@pytest.mark.parametrize("limits", [(0, 1), (101324.5, 101325.5), (-3e-9, 3e-9), (0.024, 1.33), (1e12, 5e12)])
def test_tick_labels_say_their_values(limits):
    labels = ticks(*limits, 6)
    assert len(labels) >= 3
    assert [float(text.replace("−", "-")) for text in labels.values()] == pytest.approx(
        list(labels), abs=1e-3 * np.ptp(limits)
    )
