import numpy as np
import pytest
from exact_flows import grid, lamb_oseen
from scipy.spatial.transform import Rotation

import hpst_desktop as hpst

PEAK = 1.1209  # a Lamb-Oseen vortex swirls fastest at this many times its Gaussian radius
GRID = grid(np.linspace(-3, 3, 91), np.linspace(-2, 2, 61))
PAIR = [((-1.21, 0.13), 2.0, 0.3), ((1.04, -0.22), -1.2, 0.25)]


def found(points, velocity, **options):
    return hpst.analyze(hpst.Flow.from_arrays(points, velocity, **options), "vortices")["vortices"]


def assert_match(rows, vortices, tolerance):
    assert len(rows) == len(vortices)
    for row, (centre, circulation, radius) in zip(rows, vortices, strict=True):
        assert np.hypot(row["x"] - centre[0], row["y"] - centre[1]) < 2 * tolerance * radius
        assert row["sign"] == np.sign(circulation)
        assert (row["circulation"], row["core_radius"]) == pytest.approx((circulation, PEAK * radius), rel=tolerance)


@pytest.mark.parametrize("points", [GRID, np.random.default_rng(0).uniform([-3, -2], [3, 2], (6000, 2))])
@pytest.mark.parametrize(("noise", "tolerance"), [(0, 0.03), (0.03, 0.12)])
def test_a_pair_in_a_stream(points, noise, tolerance):
    velocity = [2, 0.5] + sum(lamb_oseen(points, *vortex) for vortex in PAIR)
    assert_match(found(points, velocity + np.random.default_rng(1).normal(0, noise, points.shape)), PAIR, tolerance)


def test_a_noisy_pair_that_turns_alike_stays_two():
    pair = [((-0.6, 0), 2.0, 0.25), ((0.6, 0), 1.5, 0.25)]
    velocity = sum(lamb_oseen(GRID, *vortex) for vortex in pair) + np.random.default_rng(0).normal(0, 0.02, GRID.shape)
    assert_match(found(GRID, velocity), pair, 0.12)


def test_a_rankine_vortex():
    r2 = (GRID**2).sum(axis=1)
    (row,) = found(GRID, GRID[:, ::-1] * [-1, 1] * (3 / (2 * np.pi) / np.maximum(r2, 0.36))[:, None])
    assert (row["circulation"], row["core_radius"]) == pytest.approx((3, 0.6), rel=0.04)


@pytest.mark.parametrize("centre", [(0, 0), (0.4, 0.3)])
def test_a_core_of_little_more_than_one_spacing_is_found(centre):
    points = grid(*[np.arange(-20.0, 21)] * 2)
    (row,) = found(points, 1 + lamb_oseen(points, centre, 5, 1))
    assert row["circulation"] == pytest.approx(5, rel=0.05)


def test_a_core_that_lost_its_vectors_in_millimetres():
    velocity = np.where((np.hypot(*GRID.T) < 0.25)[:, None], np.nan, lamb_oseen(GRID, (0, 0), 2.0, 0.5))
    (row,) = found(GRID + 10, velocity, units=hpst.Units("mm", "m/s"))
    assert (row["x"], row["circulation"], row["core_radius"]) == pytest.approx((10, 2e-3, PEAK * 0.5), rel=0.03)


@pytest.mark.parametrize("velocity", [np.outer(np.tanh(4 * GRID[:, 1]), [1, 0]), GRID * [1, -1], np.ones_like(GRID)])
def test_shear_strain_and_a_stream_hold_none(velocity):
    assert found(GRID, velocity) == []


def test_a_shear_layer_that_undulates_holds_none():
    x, y = GRID.T
    across = (y - 0.03 * np.sin(2 * x)) / 0.8
    assert found(GRID, (3 + np.tanh(across))[:, None] * np.column_stack([1 + 0 * x, 0.06 * np.cos(2 * x)])) == []


def test_noise_alone_holds_none():
    assert found(GRID, 1 + np.random.default_rng(0).normal(0, 0.05, GRID.shape)) == []


def test_a_tilted_tube():
    points, turn = grid(*[np.linspace(-1.5, 1.5, 31)] * 3), Rotation.from_euler("xy", [0.4, 0.3])
    velocity = turn.apply(np.pad(lamb_oseen(turn.inv().apply(points), (0, 0), 2.0, 0.35), ((0, 0), (0, 1))))
    (row,) = found(points, velocity)
    axis = turn.apply([0, 0, 1])
    np.testing.assert_allclose([row[f"axis_{name}"] for name in "xyz"], axis, atol=0.02)
    assert np.linalg.norm(np.cross([row[name] for name in "xyz"], axis)) < 0.02
    assert (row["circulation"], row["core_radius"]) == pytest.approx((2, PEAK * 0.35), rel=0.04)
