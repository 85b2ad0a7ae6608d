import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from exact_flows import block, grid, on_mesh, series_of

import hpst_desktop as hpst
from hpst_desktop.errors import Cancelled

POINTS = grid(np.linspace(0, 6, 30), np.linspace(-1, 1, 11))
EVEN = 0.05 * np.arange(60)
UNEVEN = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.08, 60))


def waves(time, growth=0.0, points=POINTS):
    """A travelling wave at 1.3 Hz, and a weaker standing one at 3.1 Hz."""
    x, y = points.T
    phase, size = 2 * x - 2 * np.pi * 1.3 * time, 0.3 * np.exp(growth * time)
    return np.column_stack(
        [2 + size * np.sin(phase) * y, size * np.cos(phase) + 0.1 * y * np.cos(2 * np.pi * 3.1 * time)]
    )


def wavy(times, noise=0.0, growth=0.0, points=POINTS):
    def make(time):
        velocity = waves(time, growth, points) + np.random.default_rng(int(1e4 * time)).normal(0, noise, points.shape)
        return hpst.Flow.from_arrays(points, velocity, units=hpst.Units("m", "m/s"))

    return series_of(times, make)


def test_statistics_match_numpy_despite_gaps_and_a_large_mean():
    random = np.random.default_rng(0)
    values = 1e6 + random.normal(size=(20, len(POINTS), 2)) @ [[1, 0.5], [0, 2]]
    values[random.uniform(size=values.shape[:2]) < 0.2] = np.nan
    result = hpst.analyze(hpst.Series.numbered(20, lambda k: hpst.Flow.from_arrays(POINTS, values[k])), "statistics")
    changes = values - np.nanmean(values, axis=0)
    np.testing.assert_allclose(result["velocity_mean"], np.nanmean(values, axis=0), rtol=1e-13)
    np.testing.assert_allclose(result["reynolds_uv"], np.nanmean(changes.prod(axis=2), axis=0), atol=1e-8)
    np.testing.assert_allclose(result["tke"], np.nanmean(changes**2, axis=0).sum(axis=1) / 2, rtol=1e-8)


def test_statistics_weigh_uneven_steps_by_time():
    series = series_of(np.linspace(0, 1, 200) ** 2, lambda time: hpst.Flow.from_arrays(POINTS, 0 * POINTS + time))
    np.testing.assert_allclose(hpst.analyze(series, "statistics")["velocity_mean"], 0.5, atol=0.01)


@pytest.mark.parametrize("times", [EVEN, UNEVEN])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_the_spectrum_finds_both_frequencies(times, noise):
    result = hpst.analyze(wavy(times, noise), "spectrum", reference_length=0.5, reference_speed=2)
    assert (result["frequency"], result["strouhal"]) == pytest.approx((1.3, 1.3 / 4), rel=5e-3)
    assert result.units["frequency"] == "Hz"
    assert noise or result["peaks"][1]["frequency"] == pytest.approx(3.1, rel=0.02)


def test_the_strouhal_number_in_kilometres_an_hour():
    series = wavy(EVEN).map(lambda flow: replace(flow, units=hpst.Units("m", "km/h")))
    result = hpst.analyze(series, "spectrum", reference_length=0.5, reference_speed=7.2)
    assert (result["strouhal"], result.units["frequency"]) == (pytest.approx(1.3 * 0.5 / 2, rel=5e-3), "Hz")


def test_a_tilted_plane_has_the_intensity_of_two_components():
    axes = np.array([[0.6, 0, 0.8], [0, 1, 0]])
    frames = [hpst.Flow.from_arrays(POINTS @ axes, (0 * POINTS + [2 + x, x]) @ axes) for x in (-0.1, 0.1)]
    result = hpst.analyze(hpst.Series.numbered(2, frames.__getitem__), "statistics")
    assert result["turbulence_intensity"] == pytest.approx(0.05)


def test_missing_vectors_take_no_energy_from_the_modes():
    random = np.random.default_rng(0)
    frames = [flow.masked(random.random(len(flow)) < 0.1, "gaps") for flow in wavy(EVEN)]
    gappy = hpst.Series(EVEN, frames.__getitem__)
    assert hpst.analyze(gappy, "pod")["tke_mean"] == pytest.approx(
        hpst.analyze(wavy(EVEN), "pod")["tke_mean"], rel=0.02
    )
    assert hpst.analyze(gappy, "dmd")["forecast_error"] < 0.1


def test_a_drift_is_not_given_a_frequency():
    series = series_of(EVEN, lambda time: hpst.Flow.from_arrays(POINTS, POINTS * time))
    assert np.isnan(hpst.analyze(series, "spectrum")["frequency"])


def test_pod_matches_a_weighted_svd_of_all_snapshots():
    mesh = on_mesh(block(np.linspace(0, 1, 21) ** 2, np.arange(8)), np.ones_like, True)
    random = np.random.default_rng(0)
    values = (random.normal(size=(60, 60)) * 0.8 ** np.arange(60)) @ random.normal(size=(60, 2 * len(mesh)))
    result = hpst.analyze(hpst.Series.numbered(60, lambda k: replace(mesh, velocity=values[k].reshape(-1, 2))), "pod")
    root = np.sqrt(np.repeat(np.tile(np.diff(np.linspace(0, 1, 21) ** 2), 7) / 7, 2))
    _, sizes, modes = np.linalg.svd((values - values.mean(axis=0)) * root, full_matrices=False)
    np.testing.assert_allclose(result["energy_shares"], (sizes**2 / (sizes**2).sum())[:6], rtol=1e-4)
    assert abs(modes[2] @ (root * result["pod_mode_3"].ravel())) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("times", [EVEN, UNEVEN])
@pytest.mark.parametrize(("noise", "tolerance"), [(0, 1e-5), (0.05, 0.03)])
def test_dmd_finds_the_rates_and_forecasts(times, noise, tolerance):
    result = hpst.analyze(wavy(times, noise, growth=-0.2), "dmd", forecast=0.4)
    rates = [(row["frequency"], row["growth_rate"]) for row in result["modes"][:2]]
    np.testing.assert_allclose(rates, [(1.3, -0.2), (3.1, 0)], atol=tolerance)
    assert np.sqrt(np.mean((result["velocity_forecast"] - waves(times[-1] + 0.4, -0.2)) ** 2)) < tolerance / 2


def test_dmd_owns_up_to_a_flow_that_it_cannot_forecast():
    result = hpst.analyze(wavy(EVEN[:30], noise=3), "dmd")
    assert result["forecast_error"] > 0.5
    assert "not borne out" in result.notes[0]


@pytest.mark.parametrize("name", ["statistics", "spectrum", "pod", "dmd"])
def test_memory_does_not_grow_with_the_steps(name):
    points, peaks = grid(np.linspace(0, 6, 100), np.linspace(-1, 1, 100)), []
    for count in (8, 40, 80):
        tracemalloc.start()
        hpst.analyze(wavy(0.05 * np.arange(count), 0.01, points=points), name, **({"rank": 3} if name == "dmd" else {}))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 0.5 * 40 * points.nbytes


def test_a_long_spectrum_keeps_a_few_kilobytes_of_each_step():
    frames = list(wavy(0.05 * np.arange(200)))
    tracemalloc.start()
    result = hpst.analyze(hpst.Series(0.05 * np.arange(1000), lambda step: frames[step % 200]), "spectrum")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result["frequency"] == pytest.approx(1.3, rel=1e-4)
    assert peak < 1000 * 10_000


def test_a_long_analysis_can_be_stopped():
    progress = hpst.Progress(lambda update: update.done == 3 and progress.cancel())
    with pytest.raises(Cancelled):
        hpst.analyze(wavy(EVEN), "statistics", progress=progress)


def test_two_runs_with_no_times_are_compared_frame_by_frame():
    points = np.random.default_rng(0).random((50, 2))
    first, second = (
        hpst.Series.numbered(3, lambda step, more=more: hpst.Flow.from_arrays(points, 0 * points + [step + more, 0]))
        for more in (0.5, 0)
    )
    found = hpst.analyze(first, "difference", step=1, against=second)
    np.testing.assert_allclose(found["velocity_difference"], 0 * points + [0.5, 0])
