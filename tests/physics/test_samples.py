from importlib.resources import files

import numpy as np
import pytest

import hpst_desktop as hpst
from hpst_resources.analytic import street_velocity


def test_the_paper_sample_has_its_authors_statistics():
    result = hpst.analyze("paper")
    expected = {"u_mean": 1.104089, "u_std": 1.036393, "v_mean": 0, "v_std": 0.792274, "speed_mean": 1.246762}
    expected |= {"speed_std": 1.168930, "threshold": 2.415692, "share_above_threshold": 0.075298, "bernoulli_range": 0}
    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    shares = [row["share_above"] for row in result["fixed_thresholds"]]
    assert shares == pytest.approx([0.973341, 0.332076, 0.197550], abs=1e-6)


def test_the_street_is_seeded_staggered_and_divergence_free():
    flow = hpst.read("vortex-street")
    assert len(flow) == 40_000
    np.testing.assert_array_equal(flow.velocity, hpst.read("vortex-street", seed=0).velocity)
    assert not np.array_equal(flow.velocity, hpst.read("vortex-street:seed=1").velocity)
    points, steps = flow.positions[:500, :2], 1e-5 * np.eye(2)
    slopes = [(street_velocity(points + step) - street_velocity(points - step)) / 2e-5 for step in steps]
    assert np.abs(slopes[0][:, 0] + slopes[1][:, 1]).max() < 1e-8
    vorticity = hpst.analyze(flow)["vorticity"]
    clockwise, anticlockwise = flow.positions[[vorticity.argmin(), vorticity.argmax()]]
    assert clockwise[1] > 0 > anticlockwise[1]
    assert (clockwise[0] - anticlockwise[0]) % 3 == pytest.approx(1.5, abs=0.1)


def test_the_wake_is_small_and_sheds_for_over_two_periods():
    assert len(files("hpst_resources").joinpath("wake.npz").read_bytes()) < 3e6
    series = hpst.read_series("wake")
    probe = np.linalg.norm(series[0].positions - [3, 0, 0], axis=1).argmin()
    v = np.array([flow.velocity[probe, 1] for flow in series])
    upward = np.array(series.times[1:])[(v[:-1] < 0) & (v[1:] >= 0)]
    assert len(upward) >= 3
    assert 1 / np.diff(upward).mean() == pytest.approx(0.1637, rel=0.03)
