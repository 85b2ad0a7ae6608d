import os
import signal

import numpy as np
import pytest
import pyvista as pv
from qtpy.QtCore import QPoint
from user import NO, nearest

import hpst_desktop as hpst
import solver_files

WAKE = hpst.read("wake")

SLOW_MODEL = """
import os, time
from pathlib import Path
from hpst_desktop.plugin import Model, hookimpl

def fit(training, progress):
    Path(__file__).with_suffix(".pid").write_text(str(os.getpid()))
    step = 0
    while not progress.cancelled:
        progress.report("Training on abacus", step := step + 1, 10**6, 1 / step)
        time.sleep(0.01)
    return {"mean": training.velocity.mean(axis=0)}

def restore(arrays):
    return lambda inputs: {"velocity": arrays["mean"] + 0 * inputs}

@hookimpl
def hpst_models():
    return [Model("slow", "Trains until stopped.", fit, restore, baseline=False)]
"""


def training(home, start, model=SLOW_MODEL, **how):
    """A user whose fit runs until it is stopped."""
    (home / "plugins" / "slow.py").write_text(model)
    user = start(**how)
    user.click(user.window.start_page.buttons["wake"])
    user.fit("slow", wait=False)
    user.until(lambda: user.desk.fit.losses.isVisible() and len(user.desk.fit.losses.curve.x) > 3)
    return user


def test_a_file_is_fitted_and_its_prediction_exported_to_vtk(user, tmp_path):
    solver_files.plane(at_cells=True).save(tmp_path / "a.vtu")
    user.drop(tmp_path / "a.vtu")
    user.fit("linear")
    assert user.desk.models.rows()[0][:2] == ["linear", "1.000000"]
    user.menu("Export data", tmp_path / "out")
    exported = pv.read(tmp_path / "out.vtu")
    np.testing.assert_allclose(exported.cell_data["velocity"], solver_files.plane(True)["U"], atol=1e-12)
    assert exported["held_out"].sum() == 2

    user.menu("Export the model", tmp_path / "m")
    np.testing.assert_allclose(hpst.load_model(tmp_path / "m.hpst")([[1, 0.5]]), [[4.5, -2]])
    user.menu("Predict on a grid", "7x3")
    user.menu("Export data", tmp_path / "grid.vti")
    grid = pv.read(tmp_path / "grid.vti")
    assert grid.dimensions == (7, 3, 1)
    np.testing.assert_allclose(grid["velocity"][:, 0], 1 + grid.points @ [2, 3, 0])

    pv.ImageData(dimensions=(3, 3, 1), spacing=(1, 0.5, 1)).save(tmp_path / "bare.vti")
    user.menu("Predict on another mesh", tmp_path / "bare.vti")
    user.menu("Export data", tmp_path / "other.vtu")
    np.testing.assert_allclose(pv.read(tmp_path / "other.vtu").cell_data["velocity"][0], [2.75, 1, 0], atol=1e-12)
    assert user.entries == ["a.vtu", "linear", "linear on 7x3", "bare.vti", "linear"]
    user.menu("Export data", tmp_path / "bare.vti", True)
    assert "never replaces the input" in user.problem


def test_models_are_compared_side_by_side_and_in_a_sortable_table(wake):
    wake.click(wake.desk.fit.baselines)
    wake.finish()
    table = wake.desk.models
    assert [row[0] for row in table.rows()] == ["rbf", "knn:k=5", "knn:k=20", "linear", "mean"]
    header = table.horizontalHeader()
    wake.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 8))
    assert [float(row[1]) for row in table.rows()] == sorted(float(row[1]) for row in table.rows())

    wake.pick(table, "linear")
    (row, place), linear = nearest(WAKE, 3, 0.5), hpst.compare("wake", ["linear"]).prediction("linear")
    seen = [wake.value(*place, pane=pane) for pane in range(3)]
    assert seen == pytest.approx([WAKE.speed[row], linear.speed[row], linear.fields["error"][row]], abs=0.01)
    data, prediction, _ = wake.viewer.frame.drawings
    assert data.colouring.limits == prediction.colouring.limits
    wake.scroll(wake.at(*place, pane=2), 4)  # in one pane, and all follow
    assert [wake.value(*place, pane=pane) for pane in range(3)] == seen

    wake.tool("Side by side")
    assert wake.viewer.frame.main.colouring.title == "linear: error [m/s]"
    assert wake.value(*place) == seen[2]


def test_a_model_of_all_steps_follows_the_slider(user, tmp_path):
    points = np.random.default_rng(0).uniform(0, 1, (200, 2))
    hpst.write(hpst.Series([0, 1, 2], lambda step: hpst.Flow.from_arrays(points, points + step)), tmp_path / "a.pvd")
    user.drop(tmp_path / "a.pvd")
    user.choose(user.desk.fit.mode, "nothing: fit all steps")
    user.fit("linear")
    user.menu("Export every step", tmp_path / "out")
    np.testing.assert_allclose(
        [x.velocity[:, :2] for x in hpst.read_series(tmp_path / "out.pvd")], [points + t for t in range(3)], atol=1e-9
    )


def test_a_bad_option_is_named_in_the_form(wake):
    wake.fit("knn", k="many")
    assert wake.desk.fit.banner.text == "“k” must be a whole number, not 'many'"
    assert wake.entries == ["wake"]


def test_the_graph_network_trains_in_a_worker_and_shows_its_device(wake):
    wake.fit("edgeconv", epochs="12")
    wake.until(lambda: "device: " in wake.desk.fit.training.text())
    assert len(wake.desk.fit.losses.view.listDataItems()[0].getData()[1]) == 12
    assert wake.entries == ["wake", "edgeconv:epochs=12"]


def test_the_window_answers_during_a_fit_and_stop_keeps_the_model(home, start):
    user = training(home, start)
    assert "Training on abacus" in user.desk.fit.training.text()
    user.show("above_threshold")
    assert user.colour(1, 0) == NO
    user.window.files.open("vortex-street:points=300")
    user.wait()
    user.click(user.desk.fit.stop)
    user.finish()
    assert user.entries == ["wake", "vortex-street:points=300", "slow"]
    user.pick(user.desk.data, "slow")
    assert user.bench.model.fitted.surrogate.provenance["stopped_early"]


def test_a_worker_that_is_killed_is_a_message_and_the_next_fit_works(home, start):
    user = training(home, start)
    os.kill(int((home / "plugins" / "slow.pid").read_text()), signal.SIGKILL)
    user.finish()
    assert "out of memory" in user.desk.fit.banner.text
    user.fit("mean")
    assert user.entries == ["wake", "mean"]


def test_closing_mid_fit_keeps_the_model_and_leaves_no_process(home, start):
    training(home, start, own_workers=True).quit()
    with pytest.raises(ProcessLookupError):
        os.kill(int((home / "plugins" / "slow.pid").read_text()), 0)
    user = start()
    user.pick(user.window.start_page.recent, "Session of")
    assert user.entries == ["wake", "slow"]
    assert user.value(3, 0.5, pane=1) == pytest.approx(np.linalg.norm(WAKE.velocity.mean(axis=0)), abs=0.02)


def test_closing_an_entry_with_models_asks_first(wake):
    wake.fit("mean")
    wake.pick(wake.desk.data, "wake")
    wake.menu("Close the entry", False)
    assert wake.entries == ["wake", "mean"]
    wake.menu("Close the entry", True)
    assert wake.window.start_page.isVisible()


def test_a_fit_that_will_not_stop_is_dropped_by_a_second_close(home, start):
    user = training(home, start, SLOW_MODEL.replace("not progress.cancelled", "True"))
    assert not user.window.close()
    assert user.window.close()
    with pytest.raises(ProcessLookupError):
        os.kill(int((home / "plugins" / "slow.pid").read_text()), 0)
