"""Real files from many programs, where the reference data is at hand."""

import json

import numpy as np
import pytest

import hpst_desktop as hpst


def test_every_data_set_matches_its_reference(shared, cli):
    for entry in json.loads((shared / "corpus" / "manifest.json").read_text()):
        reference = entry["reference"] or {}
        step = ["--step=0"] if reference.get("time_step", "").startswith("first") else []
        outcome = cli("info", shared / "corpus" / entry["path"], "--json", *entry.get("options", []), *step)
        if entry["expect"] == "error":
            assert outcome.refused(entry["path"])
        elif not reference:
            assert outcome.json["speed"] is None
        else:
            facts, speed = outcome.json, {"mean": reference["speed_mean"], "max": reference["speed_max"]}
            assert facts["speed"] == pytest.approx(speed, rel=1e-5), entry["path"]
            found = facts["samples"], facts["valid"], facts["dimension"], "pressure" in facts["arrays"]
            has_pressure = entry["pressure"] is not None and "separate" not in entry["pressure"]
            assert found == (entry["n_samples"], reference["n_valid"], entry["dimension"], has_pressure), entry["path"]


@pytest.mark.parametrize(
    ("path", "solvers_own", "tolerance"),
    [
        ("nek5000/cylinder_re100/cyl.nek5000", "temperature", 0.02),
        ("ensight/cylinder_re35/cylinder_Re35.case", "vorticity_mag", 0.2),
    ],
)
def test_vorticity_matches_the_solvers_own(shared, path, solvers_own, tolerance):
    flow = hpst.read(shared / "corpus" / path)
    ours, theirs = np.abs(hpst.analyze(flow)["vorticity"]), np.abs(flow.fields[solvers_own])
    assert np.abs(ours - theirs).mean() < tolerance * theirs.mean()


def test_the_bundled_wake_is_the_solvers(shared):
    case, sample = hpst.read(shared / "flows" / "wake_re100", step=17), hpst.read("wake", step=17)
    x, y, _ = case.positions.T
    window = (x >= -2) & (x <= 10) & (np.abs(y) <= 2)
    assert case.time == sample.time
    np.testing.assert_array_equal(case.velocity[window, :2], sample.velocity)
    np.testing.assert_allclose(case.positions[window, :2], sample.positions[:, :2], atol=1e-6)
