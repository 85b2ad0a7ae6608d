import numpy as np
import pytest
from exact_flows import block, on_mesh

import hpst_desktop as hpst
import truth
from hpst_physics.kinematics import eigenvalues

RANDOM = np.random.default_rng(0)


def test_a_linear_3d_field_is_exact():
    matrix, points = np.array([[1, 2, 3], [-4, 5, 6], [7, -8, 0.5]]), RANDOM.normal(size=(300, 3))
    result = hpst.analyze(hpst.Flow.from_arrays(points, points @ matrix.T))
    np.testing.assert_allclose(result["divergence"], 6.5)
    np.testing.assert_allclose(result["vorticity"], np.tile([-14, -4, -6], (300, 1)))
    np.testing.assert_allclose(result["eigenvalue_imaginary"], np.linalg.eigvals(matrix).imag.max())


def test_the_invariants_match_vtk_and_lapack():
    def velocity(points):
        return points @ np.array([[1, 2, 3], [-4, 5, 6], [7, -8, 0.5]]).T

    flow = on_mesh(block(*[np.arange(4)] * 3), velocity)
    result, peer = hpst.analyze(flow), flow.to_pyvista().compute_derivative("velocity", qcriterion=True)
    gradient = peer["gradient"].reshape(-1, 3, 3)
    strain, spin = (gradient + gradient.mT) / 2, (gradient - gradient.mT) / 2
    np.testing.assert_allclose(result["q_criterion"], peer["qcriterion"])
    np.testing.assert_allclose(result["lambda_2"], np.linalg.eigvalsh(strain @ strain + spin @ spin)[:, 1])
    np.testing.assert_allclose(result["divergence_normalised"], 6.5 / np.linalg.norm(gradient, axis=(1, 2)))


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ([[0, -2], [2, 0]], {"q_criterion": 4, "lambda_2": -4, "swirling_strength": 2, "strain_rate": 0}),
        ([[0, 3], [0, 0]], {"q_criterion": 0, "lambda_2": 0, "swirling_strength": 0, "strain_rate": 3}),
        ([[1, 0], [0, -1]], {"q_criterion": -1, "lambda_2": 1, "swirling_strength": 0, "strain_rate": 2}),
    ],
)
def test_rotation_shear_and_strain_on_a_plane(matrix, expected):
    result = hpst.analyze(hpst.Flow.from_arrays(truth.grid(), truth.grid() @ np.transpose(matrix)))
    assert {name: result[name][7] for name in expected} == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("at_cells", [False, True])
def test_weighted_statistics_do_not_depend_on_where_the_samples_crowd(at_cells):
    result = hpst.analyze(on_mesh(block(np.linspace(0, 1, 60) ** 3, [0, 1, 2, 3]), lambda x: x, at_cells))
    assert result["u_mean"] == pytest.approx(0.25, abs=0.01)
    assert (result["u_mean_weighted"], result["u_std_weighted"]) == pytest.approx((0.5, 12**-0.5), abs=1e-3)
    assert result["area"] == pytest.approx(3)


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
    assert "needs a density" in result.notes[0]
