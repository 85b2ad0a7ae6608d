import sys

import numpy as np
import pytest
import pyvista as pv
from qtpy.QtCore import Qt
from user import PAPER, ways_to_repeat

from hpst_desktop.workbench.cases import share_of, value_at

INFLOWS = [1.0, 1.5, 2.0, 2.5, 3.0]

COUNTING_MODEL = """
import os, time
from pathlib import Path
import numpy as np
from hpst_desktop.plugin import DesignModel, hookimpl

def fit(cases, progress, checkpoint):
    step = int(checkpoint.arrays.get("step", 0))
    while not progress.cancelled and not checkpoint.arrays:
        progress.report("Training on abacus", step := step + 1, 10**6, 1 / step)
        time.sleep(0.01)
    checkpoint.save({"step": np.array(step)})
    return {"step": np.array(step)}

def restore(arrays):
    shapes = []
    def predict(shape, parameters):
        shapes.append(shape)
        with Path(__file__).with_suffix(".log").open("a") as log:
            print(os.getpid(), len(shapes), len(set(map(id, shapes))), file=log)
        return shape.points[:, :1] + np.full(3, parameters[0])
    return predict

@hookimpl
def hpst_design_models():
    return [DesignModel("counting", "Trains until stopped.", fit, restore)]
"""


def channel(length=2.0):
    return pv.ImageData(dimensions=(9, 5, 1), spacing=(length / 8, 0.25, 1)).cast_to_unstructured_grid()


def write_table(folder, *, own_meshes=False):
    """The speed is inflow · (1 + y). With their own meshes, the cases are as long as their inflow."""
    for index, inflow in enumerate(INFLOWS):
        mesh = channel(inflow if own_meshes else 2)
        mesh["U"], mesh["p"] = np.outer(inflow * (1 + mesh.points[:, 1]), [1, 0, 0]), -inflow * mesh.points[:, 0]
        mesh.save(folder / f"case {index}.vtu")
    rows = (f"case {index}.vtu,{inflow}" for index, inflow in enumerate(INFLOWS))
    (folder / "cases.csv").write_text("\n".join(["file,inflow", *rows]))
    return folder / "cases.csv"


def fit_all(user, table, model="interpolation", **typed):
    user.drop(table)
    user.choose(user.desk.fit.mode, "nothing: fit all cases")
    user.fit(model, **typed)


def set_inflow(user, value):
    user.type(user.desk.design.numbers["inflow"], str(value), enter=True)


def test_a_table_is_fitted_and_the_field_follows_the_slider(start, tmp_path, monkeypatch):
    user = start()
    user.drop(write_table(tmp_path))
    assert user.desk.cases.isVisible() and user.desk.cases.rows()[3] == ["3", "2.5", "case 3.vtu"]
    user.pick(user.desk.cases, "3")
    assert user.value(1, 0.5) == pytest.approx(3.75, abs=0.05)

    user.choose(user.desk.fit.mode, "nothing: fit all cases")
    user.fit("interpolation")
    panel, limits = user.desk.design, user.viewer.frame.main.colouring.limits
    assert panel.isVisible() and not panel.geometry_note.isVisible()
    for key, speed in ((Qt.Key_Home, 1.5), (Qt.Key_End, 4.5), (Qt.Key_PageDown, 4.2)):
        user.qtbot.keyClick(panel.sliders["inflow"], key)
        user.wait()
        assert user.value(1, 0.5) == pytest.approx(speed, abs=0.06)
        assert user.viewer.frame.main.colouring.limits == limits
    assert "error" not in user.viewer.fields  # no case has this inflow

    user.menu("Export data", tmp_path / "out")
    exported = pv.read(tmp_path / "out.vtu")
    np.testing.assert_allclose(exported["velocity"][:, 0], 2.8 * (1 + exported.points[:, 1]), rtol=0.01)
    monkeypatch.chdir(tmp_path)
    for again in ways_to_repeat(user.bench.history[-1]):
        (tmp_path / "out.vtu").unlink()
        again()
        np.testing.assert_allclose(pv.read(tmp_path / "out.vtu")["velocity"], exported["velocity"])

    set_inflow(user, 7)
    assert "outside the trained range" in panel.warnings.text()
    set_inflow(user, "fast")
    assert "fast" in panel.banner.text
    set_inflow(user, 1.75)
    user.menu("Copy the last action as a command line")
    assert "--set=inflow=1.75" in user.clipboard
    user.menu("Export the model", tmp_path / "m")
    user.menu("Save the workspace", tmp_path / "w")
    user.quit()

    user = start()
    user.drop(tmp_path / "w.hpstw")
    assert user.desk.design.numbers["inflow"].text() == "1.75"
    assert user.value(1, 0.5) == pytest.approx(2.625, abs=0.06)
    user.drop(tmp_path / "m.hpst")  # on its own mesh
    set_inflow(user, 2.25)
    assert user.entries[-2:] == ["m.hpst", "m"] and user.value(1, 0.5) == pytest.approx(3.375, abs=0.06)


def test_the_mesh_follows_the_nearest_case_or_stays(user, tmp_path):
    user.drop(write_table(tmp_path, own_meshes=True))
    user.fit("design-gnn", steps="30")
    panel = user.desk.design
    assert user.desk.models.rows()[0][-2] == "cases"
    user.until(lambda: user.desk.fit.losses.curve)
    set_inflow(user, 1.6)
    assert "does not reshape" in panel.geometry_note.text() and "case 1," in panel.geometry_note.text()
    assert user.colour(1.4, 0.5) != PAPER and user.colour(1.7, 0.5) == PAPER
    user.click(panel.follow)
    set_inflow(user, 2.9)
    assert user.colour(1.7, 0.5) == PAPER

    user.click(panel.match)
    assert panel.numbers["inflow"].text() == "1.5" and len(user.viewer.frame.drawings) == 3
    assert user.viewer.frame.drawings[0].flow.speed.max() == 3

    channel(1.2).save(tmp_path / "bare.vtu")
    user.menu("Predict on another mesh", tmp_path / "bare.vtu")
    assert "bare.vtu" in panel.geometry_note.text() and panel.numbers["inflow"].text() == "1.5"
    user.menu("Export data", tmp_path / "out")
    exported = pv.read(tmp_path / "out.vtu")
    assert exported.bounds[1] == pytest.approx(1.2) and np.isfinite(exported["pressure"]).all()


def test_a_strangers_model_stops_resumes_and_stays_loaded(home, start, tmp_path):
    (home / "plugins" / "counting.py").write_text(COUNTING_MODEL)
    user = start(own_workers=True)
    fit_all(user, write_table(tmp_path), "counting", wait=False)
    user.until(lambda: user.desk.fit.losses.isVisible())
    user.click(user.desk.fit.stop)
    user.finish()
    assert "hpst_plugin_counting" not in sys.modules

    log, slider = home / "plugins" / "counting.log", user.desk.design.sliders["inflow"]
    before = len(log.read_text().splitlines())
    for _ in range(60):  # no event is handled between them, however slow the machine
        user.qtbot.keyClick(slider, Qt.Key_Left)
    user.wait()
    calls = np.loadtxt(log, int)
    assert before < len(calls) < before + 10 and user.viewer.frame.main.caption == "inflow = 1.8"
    assert len(set(calls[:, 0])) == 1 and calls[-1, 1:].tolist() == [len(calls), 1]  # one process, model and shape

    stopped = user.bench.model.fitted.surrogate
    user.fit("counting")
    assert user.bench.model.fitted.surrogate.arrays["step"] == stopped.arrays["step"] > 0


@pytest.mark.parametrize(("low", "high", "middle"), [(-4, 8, 2), (10, 1e5, 1000), (300.1, 300.2, 300.15)])
def test_every_notch_of_a_slider_has_its_own_value_and_decades_are_spread_evenly(low, high, middle):
    values = [value_at(notch / 1000, low, high) for notch in range(1001)]
    assert values[::500] == [low, middle, high]
    assert [round(1000 * share_of(value, low, high)) for value in values] == list(range(1001))


def test_only_a_table_of_cases_is_taken_for_one(user, tmp_path):
    rows = "".join(f"{x},{y},1,0\n" for x in range(4) for y in range(4))
    (tmp_path / "piv.csv").write_text(f"# from the file run.im7\nx,y,u,v\n{rows}")
    user.drop(tmp_path / "piv.csv")
    user.reveal(user.desk.fit)
    assert user.entries == ["piv.csv"] and user.desk.fit.chooser.findText("rbf") >= 0

    table = write_table(tmp_path)
    user.drop(table)
    assert user.desk.fit.chooser.findText("rbf") < 0
    (tmp_path / "case 2.vtu").unlink()
    user.drop(table)
    assert "line 4: there is no file" in user.problem
