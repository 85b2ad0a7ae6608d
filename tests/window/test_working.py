import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import pyvista as pv
from PIL import Image
from user import in_shell, nearest, ways_to_repeat

import hpst_desktop as hpst
import truth


@pytest.fixture
def short_wake(user, tmp_path):
    """Three steps of the wake, open, under a name that a shell would trip over."""
    wake = hpst.read_series("wake")
    user.drop(hpst.write(hpst.Series(wake.times[:9:3], lambda step: wake[3 * step]), tmp_path / "it's $(a) wake.pvd"))
    return user


def test_every_analysis_and_model_has_a_form(user):
    for panel, entry in ((user.desk.analysis, "Analyse"), (user.desk.fit, "Fit a model")):
        user.menu(entry)
        assert "Open a data set first" in panel.state.text()
        for name, record in panel.records().items():
            panel.chooser.setCurrentText(name)
            assert list(panel.form.editors) == list(record.options.__dataclass_fields__)
            assert panel.form.values() == {}


def test_an_analysis_follows_time_and_one_of_the_series_shows_its_curve(wake):
    wake.analyse("physics", deviations="2")
    wake.menu("Previous step")
    assert f"{hpst.analyze('wake', step=78, deviations=2)['threshold']:.6g} m/s" in wake.desk.results.text.toPlainText()
    wake.analyse("spectrum")
    frequencies, power = wake.desk.results.plot.view.listDataItems()[0].getData()
    assert frequencies[power.argmax()] == pytest.approx(0.164, abs=0.01)
    assert not wake.desk.time_bar.isEnabled()
    wake.analyse("difference")
    assert "“against”" in wake.desk.analysis.banner.text


def test_an_analysis_that_needs_a_series_says_so_before_it_is_run(user):
    user.window.files.open(hpst.read("wake"))
    user.wait()
    user.choose(user.desk.analysis.chooser, "spectrum")
    user.until(lambda: "time steps, not 1" in user.desk.analysis.caution.text())
    user.choose(user.desk.analysis.chooser, "audit")  # which takes a series too, but can do without
    assert not user.desk.analysis.caution.isVisible()


def test_an_option_that_the_data_makes_necessary_is_asked_for_before_the_run(user):
    flow, panel = hpst.Flow.from_arrays(truth.grid(), truth.velocity(truth.grid())), user.desk.analysis
    for source, wanted in (
        (replace(flow, viscosity=0.1), ""),
        (flow.with_fields({"nu": np.full(len(flow), 0.1)}), ""),
        (flow, "This needs the kinematic viscosity; give it with “viscosity”"),
    ):
        user.window.files.open(source)
        user.wait()
        user.choose(panel.chooser, "pressure")
        assert panel.caution.text().partition(",")[0] == wanted
    user.type(panel.form.editors["viscosity"], "0")
    user.wait()
    assert not panel.caution.isVisible()
    user.window.files.open(hpst.Series.numbered(3, lambda _: flow))
    user.wait()
    assert "“time step” (Data ▸ Reopen with options), or use “steady”" in panel.caution.text()


def test_a_difference_takes_another_entry_as_it_was_read_or_fitted(user, start, tmp_path, monkeypatch):
    points = truth.grid()
    hpst.write(hpst.Flow.from_arrays(1000 * points, truth.velocity(points)), tmp_path / "piv.csv")
    hpst.write(hpst.Flow.from_arrays(points, truth.velocity(points) + [3, 4]), tmp_path / "cfd.csv")
    for name, unit in (("piv.csv", "mm"), ("cfd.csv", "m")):
        user.window.files.open(tmp_path / name, {"length_unit": unit, "velocity_unit": "m/s"})
        user.wait()
    user.fit("linear")
    panel = user.desk.analysis
    user.choose(panel.chooser, "difference")
    monkeypatch.chdir(tmp_path)
    for this, other, bias in (("piv.csv", "cfd.csv ▸ linear", -3), ("cfd.csv", "piv.csv", 3)):
        user.pick(user.desk.data, this)
        user.choose(panel.form.editors["against"], other)
        user.click(panel.run)
        assert user.viewer.content.result["u_bias"] == pytest.approx(bias)
        user.menu("Export data", tmp_path / "out")
        for again in ways_to_repeat(user.bench.history[-1]):
            (tmp_path / "out.vtu").unlink()
            again()
            np.testing.assert_allclose(pv.read(tmp_path / "out.vtu")["error"], 5)
        (tmp_path / "out.vtu").unlink()

    user.menu("Save the workspace", tmp_path / "study")
    user.quit()
    user = start()
    user.drop(tmp_path / "study.hpstw")
    assert user.viewer.content.result["v_bias"] == pytest.approx(4)
    user.pick(user.desk.data, "piv.csv")
    user.menu("Close the entry")
    assert user.entries == ["cfd.csv", "linear"]


def test_the_prover_has_a_panel_and_needs_no_data(user):
    user.menu("Prove")
    panel = user.desk.prover
    for claim, verdict in (("div(curl(u)) = 0", "proved"), ("div(u) = 0", "refuted")):
        user.type(panel.form.editors["claim"], claim, enter=True)
        assert panel.verdict.text() == verdict
    user.type(panel.form.editors["claim"], "div(", enter=True)
    assert panel.banner.text and not panel.verdict.isVisible()


def test_pictures_animations_and_reports_are_exported(short_wake, tmp_path):
    user = short_wake
    user.show("vorticity")
    user.menu("Export the picture", tmp_path / "a")
    np.testing.assert_array_equal(Image.open(tmp_path / "a.png"), user.canvas.pixels())
    user.menu("Export an animation", tmp_path / "a")
    with Image.open(tmp_path / "a.gif") as animation:
        assert animation.n_frames == 3
        colours = np.asarray(animation.convert("RGB"), int)
    assert (colours[..., 0] - colours[..., 2] > 60).sum() > 500 < (colours[..., 2] - colours[..., 0] > 60).sum()
    user.choose(user.desk.fit.chooser, "linear")
    user.menu("Export a report", tmp_path / "a")
    assert "knn:k=20" in (tmp_path / "a.html").read_text("utf-8")


def test_a_copied_command_and_copied_python_repeat_a_chain_of_work(short_wake, tmp_path):
    user, target = short_wake, tmp_path / "-out; echo.vtu"
    user.menu("Previous step")
    user.analyse("validate", threshold="0.5")
    user.reveal(user.desk.fit)
    assert "To go on from velocity_validated" in user.desk.fit.caution.text() and not user.desk.fields.use.isVisible()
    user.show("velocity_validated")
    user.click(user.desk.fields.use)
    user.fit("knn", k="3")
    user.menu("Export data", target)
    expected = hpst.read(target).velocity
    assert (
        np.abs(expected[:, :2] - hpst.compare(hpst.read("wake", 3), ["knn:k=3"]).prediction("knn:k=3").velocity).max()
        > 1e-3
    )

    target.unlink()
    user.menu("Copy the last action as a command line")
    in_shell(user.clipboard, tmp_path)
    np.testing.assert_allclose(hpst.read(target).velocity, expected)
    target.unlink()
    user.choose(user.desk.history.language, "Python")
    user.click(user.desk.history.copy)
    exec(user.clipboard, {})
    np.testing.assert_allclose(hpst.read(target).velocity, expected)


def test_the_copied_view_draws_the_same_picture(wake, tmp_path):
    wake.show("pressure")
    wake.tool("Threshold")
    wake.scroll(wake.at(3, 0.5), 6)
    wake.menu("Copy the view as a command line")
    in_shell(wake.clipboard, tmp_path)
    picture = np.asarray(Image.open(tmp_path / "picture.png"), int)
    focus = wake.viewer.outlook.camera.focus
    assert picture[(len(picture) - 58) // 2, picture.shape[1] // 2] == pytest.approx(wake.colour(*focus), abs=6)


def test_a_workspace_reopens_after_its_folder_has_moved(short_wake, start, tmp_path, tmp_path_factory):
    user = short_wake
    user.menu("Previous step")
    user.analyse("physics", deviations="2")
    user.fit("knn", k="3")
    user.tool("Contours")
    user.scroll(user.at(3, 0.5), 3)
    user.click(user.canvas, user.at(*nearest(hpst.read("wake"), 3, 0.5)[1]).toPoint())
    user.menu("Save the workspace", tmp_path / "study")
    entries, scores, picture = user.entries, user.desk.models.rows(), user.canvas.pixels()
    user.quit()
    moved = Path(shutil.move(tmp_path, tmp_path_factory.mktemp("moved") / "here"))

    user = start()
    user.drop(moved / "study.hpstw")
    assert (user.entries, user.desk.models.rows()) == (entries, scores)
    np.testing.assert_array_equal(user.canvas.pixels(), picture)
    with zipfile.ZipFile(moved / "study.hpstw") as archive:
        assert json.loads(archive.read("workspace.json"))["format"] == 1


def test_a_workspace_whose_data_is_gone_still_gives_its_model(user, start, tmp_path):
    source = hpst.write(hpst.Flow.from_arrays(truth.grid(), truth.velocity(truth.grid())), tmp_path / "a.csv")
    user.drop(source)
    user.fit("linear")
    user.menu("Save the workspace", tmp_path / "study")
    user.quit()
    source.unlink()
    user = start()
    user.drop(tmp_path / "study.hpstw")
    assert "a.csv: no such file" in user.problem
    user.menu("Export the model", tmp_path / "m")
    np.testing.assert_allclose(hpst.load_model(tmp_path / "m.hpst")([[1, 0.5]]), [[4.5, -2]])
