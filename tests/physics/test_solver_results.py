"""The analyses against what solvers themselves computed."""

from dataclasses import replace

import numpy as np
import pytest
from exact_flows import error

import hpst_desktop as hpst


@pytest.fixture(scope="module")
def wake(shared):
    series = hpst.read_series(shared / "flows/wake_re100")
    return hpst.Series(series.times, list(series).__getitem__)


def test_pressure_and_viscosity_of_the_bundled_wake():
    series = hpst.read_series("wake")
    bare = series.map(lambda flow: replace(flow, pressure=None))
    for step in (10, -1):
        estimate = hpst.analyze(bare, "pressure", step=step)["pressure_estimate"]
        assert error(estimate, series[step].pressure) < 0.02
    for source in (series, bare):
        assert hpst.analyze(source, "residuals", step=10)["viscosity"] == pytest.approx(0.01, rel=0.02)


@pytest.mark.parametrize("step", [20, -1])
def test_the_wake_with_5_percent_of_noise_even_with_no_model(step):
    series, random = hpst.read_series("wake"), np.random.default_rng(0)
    frames = [replace(x, velocity=x.velocity + random.normal(0, 0.05, x.velocity.shape), pressure=None) for x in series]
    noisy = hpst.Series(series.times, frames.__getitem__)
    result = hpst.analyze(noisy, "pressure", step=step, viscosity=0.01, surrogate="none")
    assert error(result["pressure_estimate"], series[step].pressure) < 0.1
    assert hpst.analyze(noisy, "residuals", step=step)["viscosity"] == pytest.approx(0.01, rel=0.04)


def test_the_wakes_forces_and_balance(wake):
    result = hpst.analyze(wake, "audit", history=True)
    assert (result["drag_coefficient_mean"], result["lift_coefficient_amplitude"]) == pytest.approx(
        (1.410, 0.369), rel=0.02
    )
    assert {row["patch"]: row["volume_flux"] for row in result["patches"]} == pytest.approx(
        {"inlet": -16, "outlet": 16, "sides": 0, "cylinder": 0}, abs=0.01
    )


def test_the_wakes_shedding(wake):
    assert hpst.analyze(wake, "spectrum")["strouhal"] == pytest.approx(0.1637, rel=0.002)
    assert hpst.analyze(wake, "pod")["cumulative_shares"][1] == pytest.approx(0.946, abs=0.001)


def test_a_forecast_of_the_wake_a_period_ahead():
    series = hpst.read_series("wake")
    known = 2 * len(series) // 3
    result = hpst.analyze(
        hpst.Series(series.times[:known], series.load), "dmd", forecast=series.times[-1] - series.times[known - 1]
    )
    mean = hpst.analyze(series, "statistics")["velocity_mean"]
    assert error(result["velocity_forecast"] - mean, series[-1].velocity - mean) < 0.02


@pytest.mark.parametrize(
    ("path", "viscosity"),
    [
        ("mat/fluent_cylinder_steady.mat", 0.02),
        ("ensight/cylinder_re35/cylinder_Re35.case", 1),
        ("su2/naca0012_incompressible.csv", 0),
    ],
)
def test_steady_pressure_of_other_solvers(shared, path, viscosity):
    assert hpst.analyze(shared / "corpus" / path, "pressure", viscosity=viscosity)["pressure_error"] < 0.03


def test_mass_is_conserved_in_the_bare_nodes_of_a_stretched_mesh(shared):
    flow = hpst.read(shared / "corpus/su2/rae2822_rans_restart.dat")
    gradient = flow.gradient(flow.local_velocity * flow.density[:, None])
    assert np.quantile(np.abs(np.einsum("nii->n", gradient)) / np.linalg.norm(gradient, axis=(1, 2)), 0.9) < 0.05


@pytest.mark.parametrize(
    "path",
    ["openfoam/airfoil_rans/case.foam", "mat/fluent_cylinder_steady.mat", "ensight/cylinder_re35/cylinder_Re35.case"],
)
def test_the_boundary_layers_and_wakes_of_steady_flows_are_no_vortices(shared, path):
    assert hpst.analyze(shared / "corpus" / path, "vortices")["vortex_count"] == 0


def test_an_openfoam_case_gives_its_viscosity(wake):
    assert wake[0].viscosity == 0.01
