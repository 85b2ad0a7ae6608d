"""Model files of format 1, with the values that they gave when they were saved. Never write them again.

Those of one flow were fitted to (sin y, cos x), and those of many cases to `sweeps.cylinder`.
"""

from pathlib import Path

import numpy as np
import pytest

import hpst_desktop as hpst
import sweeps

FOLDER = Path(__file__).parents[1] / "data" / "stored" / "models"
POINTS = [[0.5, 0.5], [1.25, 0.75]]


@pytest.mark.parametrize(
    ("name", "velocity"),
    [
        ("rbf", [[0.479443, 0.874764], [0.681636, 0.315325]]),
        ("edgeconv", [[0.762144, 0.303652], [0.761252, 0.321324]]),
        ("stream-gnn", [[0.482604, 0.87059], [0.681794, 0.314925]]),
    ],
)
def test_a_stored_model_predicts_what_it_did(name, velocity):
    np.testing.assert_allclose(hpst.load_model(FOLDER / f"{name}.hpst")(POINTS), velocity, atol=1e-5)


def test_a_stored_stream_gnn_keeps_its_derivatives_and_uncertainty():
    fields = hpst.load_model(FOLDER / "stream-gnn.hpst").predict(hpst.Flow.from_arrays(POINTS)).fields
    np.testing.assert_allclose(fields["vorticity"], [-1.326186, -1.680865], atol=1e-5)
    np.testing.assert_allclose(fields["uncertainty"], [0.00282, 0.001154], atol=1e-5)


def test_a_stored_design_model_predicts_what_it_did():
    at = hpst.Flow.from_pyvista(sweeps.cylinder(0.6, 1.75))
    flow = hpst.load_model(FOLDER / "design-gnn.hpst").predict({"radius": 0.6, "speed": 1.75}, at)
    np.testing.assert_allclose(flow.velocity[[3, -4]], [[1.451411, 0.005345], [1.430097, 0.023917]], atol=1e-4)
    np.testing.assert_allclose(flow.pressure[[3, -4]], [-0.070177, 0.002979], atol=1e-4)


def test_a_stored_design_model_keeps_the_mesh_of_its_cases():
    flow = hpst.load_model(FOLDER / "interpolation.hpst").predict({"speed": 1.5})
    truth = hpst.Flow.from_pyvista(sweeps.cylinder(1, 1.5, around=6, out=2))
    np.testing.assert_allclose(flow.positions, truth.positions)
    np.testing.assert_allclose(flow.velocity, truth.velocity[:, :2], atol=1e-6)
