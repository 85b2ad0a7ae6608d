from dataclasses import replace

import numpy as np
import pytest
import sympy as sp

import hpst_desktop as hpst
from prover import SympyLanguage, entries

# Quadratic, so that the derivatives of samples are exact.
FIELDS = {
    2: {"u": "[x*y + 1, x^2 - 2*y]", "p": "x*y + y^2 + 3"},
    3: {"u": "[x*y + z, x^2 - 2*y*z, z^2 + y + 1]", "p": "x*z + y^2 + 3"},
}


def grid(dimension, count=9):
    return np.column_stack([x.ravel() for x in np.meshgrid(*[np.linspace(0, 1, count)] * dimension)])


def sampled(language, text, points):
    columns = [
        sp.lambdify(language.axes, entry)(*points.T) + 0 * points[:, 0] for entry in entries(language.read(text))
    ]
    return np.column_stack(columns)


def flow_of(dimension):
    language, points = SympyLanguage(dimension, FIELDS[dimension]), grid(dimension)
    return hpst.Flow.from_arrays(points, sampled(language, "u", points), pressure=sampled(language, "p", points)[:, 0])


def calculated(source, expression, **options):
    return hpst.analyze(source, "expression", expression=expression, **options)


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize(
    "expression",
    [
        "grad(u)@u + grad(p)/p - 0.1*lap(u)",
        "cross(u, curl(u))",
        "div(sym(grad(u))) * max(x, y)",
        "det(grad(u)) + ddot(skew(grad(u)), outer(u, grad(p)))",
        "norm(u) * exp(-x) * threshold(p, 3.3) + log(p)*sin(pi*y)",
        "inv(grad(u) + 9*I)^2",
        "2",
    ],
)
def test_a_term_has_the_value_that_sympy_gives(dimension, expression):
    flow = flow_of(dimension)
    true = sampled(SympyLanguage(dimension, FIELDS[dimension]), expression, grid(dimension))
    found = calculated(flow, expression)["expression"].reshape(len(flow), -1)
    if found.shape[1] == 9:
        found = found.reshape(-1, 3, 3)[:, :dimension, :dimension].reshape(len(flow), -1)
    np.testing.assert_allclose(found[:, : true.shape[1]], true, atol=1e-5)


def test_a_residual_shows_where_a_law_fails(cli, tmp_path):
    points = grid(2, 41)
    x, y = points.T
    source = 0.01 * np.exp(-((x - 0.7) ** 2 + (y - 0.3) ** 2) / 0.01)
    hpst.write(hpst.Flow.from_arrays(points, np.column_stack([x + source * (x - 0.7), -y])), tmp_path / "a.csv")
    found = cli(
        "analyze",
        tmp_path / "a.csv",
        "--using",
        "expression",
        "--expression",
        "∇·u = 0",
        "--json",
        "-o",
        tmp_path / "b.csv",
    ).json
    assert found["max_abs_at"] == pytest.approx([0.7, 0.3, 0])
    assert hpst.read(tmp_path / "b.csv").fields["residual"].max() == pytest.approx(0.01, rel=0.1)


@pytest.mark.parametrize("step", [0, 2, -1])
def test_a_time_derivative_is_exact_for_a_parabola_on_uneven_steps(step):
    times, points = [0.0, 0.1, 0.4, 0.5, 1.0], grid(2)
    series = hpst.Series(times, lambda n: hpst.Flow.from_arrays(points, points * times[n] ** 2))
    assert calculated(series, "dt(div(u)) + dt(dt(u[1])) = 4*t + 2*x", step=step)["max_abs"] < 1e-6


def test_the_wake_obeys_navier_stokes_with_its_own_viscosity():
    right, wrong = (calculated("wake", "navier-stokes", let=[f"nu = {nu}"], step=5) for nu in (0.01, 0.02))
    assert right["rms"] < 0.2 * max(row["rms"] for row in right["terms"])
    assert right["rms"] < wrong["rms"] / 2


def test_a_plane_along_z_gives_vectors_in_the_files_axes():
    x, z = grid(2).T
    flow = hpst.Flow.from_arrays(np.column_stack([x, 0 * x, z]), np.column_stack([z, 0 * x, 0 * x]), pressure=x + 2 * z)
    np.testing.assert_allclose(calculated(flow, "grad(p)")["expression"], [[1, 0, 2]] * len(x), atol=1e-6)
    np.testing.assert_allclose(calculated(flow, "grad(u)")["expression"], [np.eye(9)[2]] * len(x), atol=1e-6)


def test_an_axisymmetric_flow_has_its_terms_around_the_axis():
    x, r = grid(2).T
    velocity = np.column_stack([1 - r**2 - 2 * x, r, 3 * r])  # pipe flow, a stagnation flow and a solid rotation
    flow = replace(hpst.Flow.from_arrays(grid(2), velocity), axisymmetric="x")
    for equation in (
        "div(u) = 0",
        "curl(u) = [6, 0, 2*y]",
        "lap(u) = [-4, 0, 0]",
        "lap(y^2) = 4",
        "(grad(u)@u)[2] = -8*y",
    ):
        assert calculated(flow, equation)["max_abs"] < 1e-5, equation


def test_eigenvalues_descend_and_are_nan_where_complex():
    x, y = grid(2).T
    flow = hpst.Flow.from_arrays(grid(2), np.column_stack([x, y]))
    result = calculated(flow, "eigenvalues([[0, 1], [x - 0.3, 0]])[1, 1]")
    np.testing.assert_allclose(result["expression"], np.sqrt(np.where(x > 0.3, x - 0.3, np.nan)))
    assert f"NaN at {np.sum(x < 0.3)} " in result.notes[0]


def test_invalid_samples_stay_out_and_named_fields_come_in():
    flow = flow_of(2).with_fields({"wall distance [m]": grid(2)[:, 1]}).masked(np.arange(81) == 40, "a gap")
    result = calculated(flow, "k * wall_distance_m", let=["k = 2"], name="doubled")
    np.testing.assert_array_equal(result.flow.fields["doubled"], np.where(flow.valid, 2 * grid(2)[:, 1], np.nan))
    assert result["mean"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (None, "--expression"),
        ("nu * lap(u)", "--let 'nu = 0.01'"),
        ("dt(u)", "time series"),
        ("speed > 1", "threshold"),
        ("1/(x - x)", "no valid sample"),
        ("div(p)", "column 1"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(expression, message):
    with pytest.raises(hpst.InputError, match=message):
        calculated(flow_of(2), expression)


def test_a_time_derivative_needs_times_and_fixed_samples():
    flows = [hpst.Flow.from_arrays(grid(2) + shift, grid(2)) for shift in (0, 0.01)]
    with pytest.raises(hpst.InputError, match="same samples"):
        calculated(hpst.Series([0, 1], flows.__getitem__), "dt(u)")
    with pytest.raises(hpst.InputError, match="only numbers"):
        calculated(hpst.Series.numbered(2, lambda _: flows[0]), "dt(u)")


def test_a_time_derivative_is_in_the_velocitys_own_unit_of_time():
    points, units = np.random.default_rng(0).random((30, 2)), hpst.Units("km", "km/h")
    seconds = [0, 1800, 3600]
    series = hpst.Series(seconds, lambda k: hpst.Flow.from_arrays(points, 0 * points + seconds[k] / 360, units=units))
    np.testing.assert_allclose(hpst.analyze(series, "expression", expression="dt(u[1])")["expression"], 10)
