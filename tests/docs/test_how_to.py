"""Each how-to's commands run as its page gives them, and their results are what the page says."""

import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
import pyvista as pv
from manual import ROOT, blocks
from scipy.interpolate import griddata

import hpst_desktop as hpst
from hpst_desktop.host import host, idle_host


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Runs a page's shell blocks in an empty folder, and gives what each `hpst` command reported."""
    monkeypatch.chdir(tmp_path)
    fresh = dict(vars(host()))

    def run(page):
        reports = []
        for program, *words in map(shlex.split, "".join(blocks(f"docs/how-to/{page}.md", "sh")).splitlines()):
            if program == "python":
                runpy.run_path(str(ROOT.joinpath(*words)), run_name="__main__")
            elif program == "cd":
                monkeypatch.chdir(*words)
            else:
                assert program == "hpst"
                reports.append(cli(*words, "--json").json)
                vars(idle_host()).update(fresh)  # as a new process would find it
        return reports

    return run


def test_piv_frames_give_the_solvers_velocity_and_pressure(follow):
    info, validated, _, _, estimated = follow("piv")
    assert (info["units"]["length"], list(info["masked"])) == ("mm", ["zero fill"])
    assert validated["outlier_share"] == pytest.approx(0.02, abs=0.01)

    export, wake = pv.read("pressure.vtu"), hpst.read_series("wake")
    solver = wake[12]
    truth = griddata(
        solver.coordinates, np.c_[solver.local_velocity, solver.pressure], export.points[:, :2] / 10, "cubic"
    )
    misses = export["velocity"][:, :2] / 0.15 - truth[:, :2]
    lost = ~hpst.read("piv", step=12).valid
    assert lost.sum() > 30
    assert max(np.sqrt(np.mean(misses**2)), np.sqrt(np.mean(misses[lost] ** 2))) < 0.01
    pascals = 1.2 * 0.15**2 * truth[:, 2]
    assert np.std(export["pressure_estimate"] - pascals) < 0.07 * np.std(pascals)
    assert (estimated["units"]["pressure_estimate"], export.area) == ("Pa", pytest.approx(40 * 30))

    mean = np.mean([wake[step].pressure for step in range(25)], axis=0)
    pascals = 1.2 * 0.15**2 * griddata(solver.coordinates, mean, export.points[:, :2] / 10, "cubic")
    estimate = hpst.analyze("piv", "pressure", mean=True, viscosity=1.5e-5, density=1.2)["pressure_estimate"]
    assert np.nanstd(estimate - pascals) < 0.08 * np.std(pascals)


def test_the_channels_audit_is_that_of_poiseuille_flow(follow):
    info, audit, residuals = follow("cgns")
    assert set(info["patches"]) == {"inlet", "outlet", "lower_wall", "upper_wall"}
    exact = {"inflow": 2e-4, "imbalance": 0, "total_pressure_loss": 0.24, "drag": 2.4e-3, "reference_speed": 0.02}
    assert {name: audit[name] for name in exact} == pytest.approx(exact, rel=1e-3, abs=1e-9)
    assert [audit["units"][name] for name in ("inflow", "total_pressure_loss", "drag")] == ["m2/s", "Pa", "N/m"]
    assert residuals["viscosity"] == pytest.approx(1e-6, rel=1e-3)


def test_the_wakes_strouhal_number_and_modes(follow):
    spectrum, pod, _ = follow("shedding")
    assert spectrum["strouhal"] == pytest.approx(0.1637, abs=5e-5)

    modes = pv.read("modes.vtu")
    roots = np.sqrt(modes.compute_cell_sizes()["Area"])[:, None]
    snapshots = np.array([(roots * flow.local_velocity).ravel() for flow in hpst.read_series("wake")])
    _, sizes, shapes = np.linalg.svd(snapshots - snapshots.mean(axis=0), full_matrices=False)
    assert pod["cumulative_shares"][1] == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum(), abs=1e-4)
    assert round(pod["cumulative_shares"][1], 2) == 0.93
    assert abs(np.corrcoef(shapes[0], (roots * modes["pod_mode_1"][:, :2]).ravel())[0, 1]) > 0.9999
    assert pv.read("mode.png").active_scalars.std() > 10

    exec(blocks("docs/how-to/shedding.md")[0], names := {})
    turns = np.unwrap(np.arctan2(names["second"], names["first"])) / (2 * np.pi)
    assert abs(np.polyfit(names["times"], turns, 1)[0]) == pytest.approx(0.1637, rel=0.005)


def test_the_plugin_passes_its_checks_and_gives_the_dissipation_of_a_shear(follow, cli):
    plugin, use = blocks("docs/how-to/plugin.md")
    Path("dissipation.py").write_text(plugin, "utf-8")
    checked, analysed = follow("plugin")
    assert checked["passed"] == len(checked["checks"]) > 5
    exec(use, names := {})
    assert names["result"]["dissipation_mean"] == pytest.approx(analysed["dissipation_mean"])
    np.testing.assert_allclose(pv.read("dissipation.vtu")["dissipation"], names["result"]["dissipation"], rtol=1e-6)

    points = np.random.default_rng(0).random((200, 2))
    couette = hpst.Flow.from_arrays(points, np.outer(3 * points[:, 1], [1, 0]))
    assert hpst.analyze(couette, "dissipation", viscosity=0.5)["dissipation_mean"] == pytest.approx(0.5 * 3**2)

    Path("dissipation.py").write_text(plugin.replace("[known]", ""), "utf-8")
    assert cli("plugins", "check", "dissipation.py").code == 1


def test_an_unseen_ellipse_is_predicted(follow):
    *_, difference = follow("design")
    assert difference["error_relative"] < 0.005
    assert not pv.read("new_mesh.vtu").array_names
    new, exact = pv.read("new.vtu"), pv.read("new_exact.vtu")
    assert np.std(new["pressure"] - exact["p"]) < 0.02 * np.std(exact["p"])

    # The practice flow is what it claims: it follows the wall, and has neither sources nor spin.
    flow = hpst.read("new_exact.vtu")
    audit, physics = hpst.analyze(flow, "audit", viscosity=0), hpst.analyze(flow)
    assert max(abs(audit["drag_coefficient"]), abs(audit["lift_coefficient"]), physics["divergence_relative"]) < 0.01
    assert physics["vorticity_mean_abs_weighted"] < 0.01
