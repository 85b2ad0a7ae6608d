"""Pressure from velocity, and residuals."""

from dataclasses import replace

import numpy as np
import pytest
from exact_flows import block, drifting_vortices, error, grid, kovasznay, on_mesh, series_of, wedge

import hpst_desktop as hpst

LINE = np.linspace(0, 1, 61)
GRID = grid(4 * LINE[::2] + 1, 3 * LINE[::2])
SCATTERED = np.random.default_rng(0).uniform(size=(3000, 2))


def drifting(times, points=GRID, noise=0.0, with_pressure=False):
    def make(time):
        velocity, pressure = drifting_vortices(points, time)
        velocity += np.random.default_rng(int(1e4 * time)).normal(0, noise, velocity.shape)
        return hpst.Flow.from_arrays(points, velocity, pressure=pressure if with_pressure else None)

    return series_of(times, make)


@pytest.mark.parametrize("points", [grid(LINE, LINE), SCATTERED])
def test_steady_pressure_around_a_mask(points):
    velocity, pressure = kovasznay(points)
    hole = np.hypot(*(points - 0.5).T) < 0.15
    flow = hpst.Flow.from_arrays(points, velocity).masked(hole, "body", solid=True)
    estimate = hpst.analyze(flow, "pressure", viscosity=0.025)["pressure_estimate"]
    assert error(estimate[~hole], pressure[~hole]) < 0.01
    assert np.isnan(estimate[hole]).all()


@pytest.mark.parametrize("step", [0, 4, -1])
@pytest.mark.parametrize("count", [9, 30])
def test_unsteady_pressure_from_uneven_steps(step, count):
    times = np.cumsum(np.random.default_rng(0).uniform(0.05, 0.15, count))
    estimate = hpst.analyze(drifting(times), "pressure", step=step, viscosity=0.05)["pressure_estimate"]
    assert error(estimate, drifting_vortices(GRID, times[step])[1]) < 0.02


def test_noise_gaps_and_spurious_vectors_are_filtered_even_at_the_last_step():
    def spoiled(flow):
        luck = np.random.default_rng(int(1e3 * flow.time)).uniform(size=(len(flow), 1))
        return replace(flow, velocity=np.where(luck < 0.02, np.nan, flow.velocity + 2 * (luck > 0.99)))

    series = drifting(0.15 * np.arange(41), noise=0.015).map(spoiled)
    estimate = hpst.analyze(series, "pressure", viscosity=0.05, surrogate="none")["pressure_estimate"]
    assert error(estimate[series[-1].valid], drifting_vortices(GRID, 6.0)[1][series[-1].valid]) < 0.1


def test_noise_in_a_short_record_does_not_hide_its_time_derivative():
    result = hpst.analyze(
        drifting(0.05 * np.arange(5), noise=0.04), "pressure", step=2, viscosity=0.05, surrogate="none"
    )
    assert error(result["pressure_estimate"], drifting_vortices(GRID, 0.1)[1]) < 0.3


def test_unrelated_frames_are_not_smoothed_into_their_mean():
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, 30)
    frames = drifting(np.arange(30)).map(
        lambda flow: replace(flow, velocity=drifting_vortices(GRID, phases[int(flow.time)], 0)[0] - [1, 0])
    )
    result = hpst.analyze(frames, "pressure", viscosity=0)
    assert error(result["pressure_estimate"], drifting_vortices(GRID, phases[-1], 0)[1]) < 0.02
    assert "too far apart" in result.notes[0]


def test_a_noisy_snapshot_is_fitted_by_default_and_a_clean_one_is_not(monkeypatch):
    monkeypatch.setattr("hpst_physics.motion.DEFAULT_MODEL", "rbf")
    velocity, pressure = drifting_vortices(GRID, 0)
    clean = hpst.Flow.from_arrays(GRID, velocity - [1, 0])
    noisy = replace(clean, velocity=clean.velocity + np.random.default_rng(0).normal(0, 0.05, GRID.shape))
    fitted, raw = (hpst.analyze(noisy, "pressure", viscosity=0, surrogate=name) for name in ("auto", "none"))
    assert error(fitted["pressure_estimate"], pressure) < 0.7 * error(raw["pressure_estimate"], pressure)
    assert not any("rbf" in note for note in hpst.analyze(clean, "pressure", viscosity=0).notes)


def test_particle_tracks_go_through_a_fitted_model():
    times = np.repeat(0.1 * np.arange(5), 500)
    points = np.random.default_rng(0).uniform(0, 3, (len(times), 2))
    tracks = hpst.Flow.from_arrays(points, drifting_vortices(points, times)[0], times=times)
    result = hpst.analyze(tracks, "pressure", step=2, viscosity=0.05, surrogate="rbf")
    assert error(result["pressure_estimate"], drifting_vortices(result.flow.positions, 0.2)[1]) < 0.05
    with pytest.raises(hpst.InputError, match="--surrogate"):
        hpst.analyze(tracks, "pressure", viscosity=0.05, surrogate="none")


def test_mean_pressure_needs_the_reynolds_stresses_and_no_times():
    def load(step):
        return hpst.Flow.from_arrays(GRID, drifting_vortices(GRID, step * np.pi / 6, 0)[0])

    result = hpst.analyze(hpst.Series.numbered(12, load), "pressure", viscosity=0, mean=True)
    assert error(result["pressure_estimate"], np.cos(2 * GRID[:, 1]) / 4) < 0.02


def test_pressure_in_pascals_from_millimetres():
    velocity, pressure = kovasznay(grid(LINE, LINE))
    flow = hpst.Flow.from_arrays(grid(LINE, LINE), 10 * velocity, units=hpst.Units("mm", "mm/s"))
    result = hpst.analyze(flow, "pressure", viscosity=0.25e-6, density=1000)
    assert result.units["pressure_estimate"] == "Pa"
    assert error(result["pressure_estimate"], 0.1 * pressure) < 0.01


@pytest.mark.parametrize(("unit", "factor"), [("km/h", 3.6), ("mm/ms", 1), ("m/min", 60)])
def test_times_are_in_seconds_whatever_the_velocitys_unit(unit, factor):
    units = hpst.Units("m", unit)
    series = drifting(0.1 * np.arange(5)).map(lambda flow: replace(flow, velocity=flow.velocity * factor, units=units))
    estimate = hpst.analyze(series, "pressure", step=2, viscosity=0.05)["pressure_estimate"]
    assert error(estimate, drifting_vortices(GRID, 0.2)[1]) < 0.02


def test_pressure_in_a_volume():
    x, y, z = (points := grid(*[np.linspace(0, 2, 26)] * 3)).T
    beltrami = np.column_stack([np.sin(z) + np.cos(y), np.sin(x) + np.cos(z), np.sin(y) + np.cos(x)])
    estimate = hpst.analyze(hpst.Flow.from_arrays(points, beltrami), "pressure", viscosity=0)["pressure_estimate"]
    assert error(estimate, -(beltrami**2).sum(axis=1) / 2) < 0.01


def test_swirling_pipe_flow_on_a_wedge():
    flow = on_mesh(
        wedge(LINE[::6], LINE[::3]), lambda x: np.column_stack([1 - x[:, 1] ** 2, 0 * x[:, 1], x[:, 1]]), True
    )
    estimate = hpst.analyze(flow, "pressure", viscosity=0.1)["pressure_estimate"]
    assert error(estimate, -0.4 * flow.positions[:, 0] + flow.positions[:, 1] ** 2 / 2) < 1e-6


def test_an_eddy_viscosity_that_varies():
    # The stress (1 + y) du/dy = 1 - 2 y balances a pressure that falls by 2 along x.
    def velocity(x):
        return np.outer(3 * np.log1p(x[:, 1]) - 2 * x[:, 1], [1, 0, 0])

    flow = on_mesh(block(LINE[::6], LINE), velocity, nut=lambda x: x[:, 1])
    assert error(hpst.analyze(flow, "pressure", viscosity=1)["pressure_estimate"], -2 * flow.positions[:, 0]) < 0.01


def test_separate_pieces_are_owned_up_to():
    flow = hpst.Flow.from_arrays(GRID, GRID * [1, -1]).masked(np.abs(GRID[:, 0] - 3) < 0.2, "body")
    assert "2 separate pieces" in hpst.analyze(flow, "pressure", viscosity=0).notes[-1]


@pytest.mark.parametrize("with_pressure", [False, True])
def test_a_solution_has_small_residuals_and_gives_its_viscosity(with_pressure):
    result = hpst.analyze(drifting(0.1 * np.arange(5), with_pressure=with_pressure), "residuals", step=2)
    assert result["viscosity"] == pytest.approx(0.05, rel=0.02)
    assert max(value for name, value in result.numbers.items() if name.endswith("relative")) < 0.02
    assert ("momentum_residual" in result.fields) == with_pressure


def test_what_is_no_solution_shows_it():
    velocity, pressure = kovasznay(SCATTERED)
    flow = hpst.Flow.from_arrays(SCATTERED, velocity + SCATTERED * [0.5, 0], pressure=pressure)
    result = hpst.analyze(flow, "residuals", viscosity=0.025)
    np.testing.assert_allclose(result["continuity_residual"], 0.5, atol=0.02)
    assert min(result["momentum_relative"], result["vorticity_relative"]) > 0.1


def test_continuity_is_that_of_mass_where_the_density_varies():
    flow = hpst.Flow.from_arrays(GRID, np.outer(GRID[:, 0], [1, 0]), density=1 / GRID[:, 0])
    assert hpst.analyze(flow, "residuals")["continuity_relative"] < 0.01


def test_no_viscosity_is_made_up_for_noise():
    flow = hpst.Flow.from_arrays(GRID, np.random.default_rng(0).normal(1, 0.1, GRID.shape))
    assert np.isnan(hpst.analyze(flow, "residuals", surrogate="none")["viscosity"])


def test_the_residuals_of_a_saved_surrogate(tmp_path):
    series, sparse = drifting(0.25 * np.arange(5)), drifting(0.25 * np.arange(5), GRID[::3])
    hpst.fit(sparse, "rbf").save(tmp_path / "good.hpst")
    good = hpst.analyze(series, "residuals", step=2, viscosity=0.05, surrogate=tmp_path / "good.hpst")
    poor = hpst.analyze(series, "residuals", step=2, viscosity=0.05, surrogate=hpst.fit(sparse, "knn"))
    assert good["vorticity_relative"] < 0.1 < poor["vorticity_relative"]


def test_pressure_goes_around_what_a_model_only_guessed():
    points = grid(np.linspace(-0.5, 1, 61), np.linspace(-0.5, 0.5, 41))
    velocity, pressure = kovasznay(points)
    hole = (np.abs(points[:, 0] - 0.2) < 0.1) & (points[:, 1] > -0.3)
    guessed = np.where(hole[:, None], [3.0, 1.0], velocity)
    prediction = hpst.Flow.from_arrays(points, guessed, outside=hole, uncertainty=np.where(hole, 1, 0.01))
    estimate = hpst.analyze(prediction, "pressure", viscosity=0.025)["pressure_estimate"]
    assert np.array_equal(np.isnan(estimate), hole)
    assert error(estimate[~hole], pressure[~hole]) < 0.01
