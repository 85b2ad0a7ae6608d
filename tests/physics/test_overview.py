import numpy as np
import pytest
import pyvista as pv

import hpst_desktop as hpst
import truth
from hpst_physics.kinematics import eigenvalues

RANDOM = np.random.default_rng(0)


def taylor_green(points):
    x, y = points[:, :2].T
    return np.column_stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)]), 2 * np.sin(x) * np.sin(y)


def vorticity_error(flow):
    exact = taylor_green(flow.positions)[1]
    return np.linalg.norm(hpst.analyze(flow)["vorticity"] - exact) / np.linalg.norm(exact)


def test_scattered_gradients_converge_at_third_order():
    counts = np.array([1000, 4000, 16000])
    clouds = [np.random.default_rng(1).uniform(0, 3, (count, 2)) for count in counts]
    errors = [vorticity_error(hpst.Flow.from_arrays(points, taylor_green(points)[0])) for points in clouds]
    assert errors[-1] < 1e-3
    assert np.polyfit(np.log(counts**-0.5), np.log(errors), 1)[0] == pytest.approx(3, abs=0.25)


@pytest.mark.parametrize("at_cells", [False, True])
def test_gradients_hold_on_a_turned_mesh_stretched_1000_to_1(at_cells):
    heights = np.cumsum(np.minimum(3e-5 * 1.2 ** np.arange(90), 0.03))
    grid = pv.RectilinearGrid(np.linspace(0, 3, 101), heights).cast_to_structured_grid().rotate_z(30)
    places = grid.cell_centers().points if at_cells else grid.points
    (grid.cell_data if at_cells else grid.point_data)["U"] = taylor_green(places)[0]
    assert vorticity_error(hpst.Flow.from_pyvista(grid)) < 1e-3


def test_stencils_do_not_reach_across_a_thin_plate():
    sides = [pv.ImageData(dimensions=(6, 5, 1), origin=(0, start, 0)) for start in (-4.01, 0.01)]
    for side, speed in zip(sides, (1, 9), strict=True):
        side["U"] = np.tile([speed, 0.0, 0], (30, 1))
    np.testing.assert_allclose(hpst.Flow.from_pyvista(pv.MultiBlock(sides)).gradient(), 0, atol=1e-12)


def test_a_linear_3d_field_is_exact():
    matrix, points = np.array([[1, 2, 3], [-4, 5, 6], [7, -8, 0.5]]), RANDOM.normal(size=(300, 3))
    result = hpst.analyze(hpst.Flow.from_arrays(points, points @ matrix.T))
    np.testing.assert_allclose(result["divergence"], 6.5)
    np.testing.assert_allclose(result["vorticity"], np.tile([-14, -4, -6], (300, 1)))
    np.testing.assert_allclose(result["eigenvalue_imaginary"], np.linalg.eigvals(matrix).imag.max())


def test_points_on_a_curve_have_no_gradient():
    angles = np.linspace(0, 6, 400)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    result = hpst.analyze(hpst.Flow.from_arrays(points, truth.velocity(points)))
    assert np.isnan(result["divergence"]).all()
    assert "400 samples have no gradient" in result.notes[0]


@pytest.mark.parametrize("size", [2, 3])
def test_eigenvalues_match_lapack(size):
    matrices = np.concatenate([RANDOM.normal(size=(500, size, size)), [np.zeros((size, size)), np.eye(size)]])
    (real, imaginary), expected = eigenvalues(matrices), np.linalg.eigvals(matrices)
    np.testing.assert_allclose(real, -np.sort(-expected.real), atol=1e-9)
    np.testing.assert_allclose(imaginary, expected.imag.max(axis=1), atol=1e-9)


@pytest.mark.parametrize(
    ("unit", "factor", "stored", "given"),
    [("m2/s2", 1, 998, None), ("Pa", 998, 998, None), ("kPa", 0.998, None, 998), (None, 1, None, None)],
)
def test_bernoulli_is_constant_in_potential_flow(unit, factor, stored, given):
    points = RANDOM.uniform(1, 2, (50, 2))
    conjugate = 1 - 1 / (points @ [1, 1j]) ** 2
    velocity = np.column_stack([conjugate.real, -conjugate.imag])
    pressure, density = factor * (3 - np.abs(conjugate) ** 2 / 2), stored and np.full(50, stored)
    flow = hpst.Flow.from_arrays(
        points, velocity, pressure=pressure, density=density, units=hpst.Units("m", "m/s", unit)
    )
    np.testing.assert_allclose(hpst.analyze(flow, density=given)["bernoulli"], 3 * factor)


def test_static_pressure_without_a_density_gives_no_invariant():
    points = truth.grid()
    flow = hpst.Flow.from_arrays(points, points, pressure=points[:, 0], units=hpst.Units(pressure="Pa"))
    result = hpst.analyze(flow)
    assert "bernoulli" not in result.fields
    assert "--density" in result.notes[0]
