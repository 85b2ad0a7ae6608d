import os
import re
import shutil
import subprocess
import sys
from ctypes.util import find_library

import numpy as np
import pytest
import pyvista as pv
from PIL import Image, ImageSequence

import hpst_desktop as hpst
import solver_files
import truth


def test_run_leaves_a_prediction_and_a_self_contained_report(cli, tmp_path):
    numbers = cli("run", "-o", tmp_path, "--json", "--model", "edgeconv", "--epochs", "150").json
    scores = {row["model"]: row for row in numbers["models"]}
    assert set(scores) == {"mean", "linear", "knn:k=5", "knn:k=20", "rbf", "edgeconv:epochs=150"}
    assert (numbers["train_samples"], numbers["test_samples"]) == (2419, 605)

    prediction, wake = pv.read(tmp_path / "prediction.vtu"), hpst.read("wake")
    unseen = prediction["held_out"] == 1
    miss = prediction["velocity"][unseen, :2] - wake.velocity[unseen]
    r2 = 1 - np.mean(np.mean(miss**2, axis=0) / wake.velocity[unseen].var(axis=0))
    assert r2 == pytest.approx(scores["edgeconv:epochs=150"]["r2"], abs=1e-6)
    assert r2 > 0.95
    np.testing.assert_allclose(
        hpst.load_model(tmp_path / "model.hpst").predict(wake).velocity, prediction["velocity"][:, :2]
    )

    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.findall(r'(?:src|href)="(.{14})', page) == ["data:image/png"] * 7
    assert all(text in page for text in ("transpose of a product", "bernoulli_mean", "knn:k=20"))


def test_a_files_name_stays_text_in_the_report(tmp_path):
    source = shutil.copy(
        hpst.write(hpst.read("vortex-street:points=200"), tmp_path / "a.csv"), tmp_path / "<script>.csv"
    )
    hpst.run(source, tmp_path, "rbf")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_render_needs_no_display_and_leaves_the_body_empty(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert cli("render", "wake", "--field", "vorticity", "-o", tmp_path / "a.png").code == 0
    picture = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"), int)
    plot = picture[: int(0.8 * len(picture))]
    rows, columns = np.nonzero(plot.min(axis=2) < 240)

    def colour_at(x, y):
        return plot[
            int(np.interp(-y, [-2, 2], [rows.min(), rows.max()])),
            int(np.interp(x, [-2, 10], [columns.min(), columns.max()])),
        ]

    assert colour_at(0, 0).min() == 255
    assert colour_at(0.2, 0.6)[2] > colour_at(0.2, 0.6)[0] + 50  # clockwise above the cylinder: blue
    assert colour_at(0.2, -0.6)[0] > colour_at(0.2, -0.6)[2] + 50
    assert cli("view").refused("no display")


def test_every_step_is_analysed_and_animated_on_one_scale(cli, tmp_path):
    series = hpst.Series(
        [0, 1], lambda step: hpst.Flow.from_arrays(truth.grid(), (1 + step) * truth.velocity(truth.grid()))
    )
    source = hpst.write(series, tmp_path / "a.pvd")
    assert cli("analyze", source, "--every-step", "-o", tmp_path / "b.pvd").code == 0
    assert [x.fields["vorticity"].mean() for x in hpst.read_series(tmp_path / "b.pvd")] == pytest.approx([-8, -16])
    assert cli("render", source, "--colours", "gray", "--width", "400", "-o", tmp_path / "a.gif").code == 0
    with Image.open(tmp_path / "a.gif") as animation:
        slow, fast = (frame.convert("L").getpixel((200, 70)) for frame in ImageSequence.Iterator(animation))
    assert slow < fast - 40


def test_without_opengl_the_window_says_what_to_install(tmp_path):
    if not (sys.platform == "linux" and os.environ.get("DISPLAY")):
        pytest.skip("this takes OpenGL away from an X display")
    environment = {**os.environ, "QT_XCB_GL_INTEGRATION": "none"}
    done = subprocess.run(
        [sys.executable, "-m", "hpst_desktop"], env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 2
    assert "apt install libgl1" in done.stderr


def test_the_command_draws_in_its_own_process_or_says_what_to_install(tmp_path):
    def render(**environment):
        words = [sys.executable, "-m", "hpst_desktop", "render", "wake", "--width=300", "-o", tmp_path / "a.png"]
        return subprocess.run(words, env=os.environ | environment, capture_output=True, text=True, timeout=120)

    assert render().returncode == 0
    expected = hpst.render("wake", tmp_path / "b.png", width=300)
    np.testing.assert_array_equal(Image.open(tmp_path / "a.png"), Image.open(expected))
    if sys.platform == "linux" and not find_library("OSMesa"):
        refused = render(DISPLAY="", __EGL_VENDOR_LIBRARY_FILENAMES=str(tmp_path / "none"))
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
        assert "apt install libgl1" in refused.stderr


def test_predict_fills_a_bare_mesh_where_the_training_data_lay(cli, tmp_path):
    mesh = solver_files.plane(at_cells=True)
    mesh.save(tmp_path / "a.vtu")
    mesh.clear_data()
    mesh.save(tmp_path / "bare.vtu")
    assert cli("fit", tmp_path / "a.vtu", "--model", "linear", "-o", tmp_path / "m.hpst").code == 0
    assert cli("predict", tmp_path / "m.hpst", "--at", tmp_path / "bare.vtu", "-o", tmp_path / "b.vtu").code == 0
    np.testing.assert_allclose(
        pv.read(tmp_path / "b.vtu").cell_data["velocity"], solver_files.plane(True)["U"], atol=1e-12
    )
    assert cli("predict", tmp_path / "m.hpst", "--grid", "7x3", "-o", tmp_path / "c.vti").code == 0
    truth.assert_true_to_formula(hpst.read(tmp_path / "c.vti"), 21, with_pressure=False)
    assert cli("predict", tmp_path / "m.hpst", "--grid", "7x3x2", "-o", tmp_path / "c.vti").refused("2 sizes")


@pytest.mark.parametrize("command", ["info", "analyze", "compare", "run", "view"])
def test_a_missing_file_is_one_line(command, cli, tmp_path):
    assert cli(command, tmp_path / "missing.vtu").refused("missing.vtu: no such file")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("info wake --step 80", "steps are 0 to 79"),
        ("analyze wake --using physic", "did you mean 'physics'"),
        ("analyze wake -o a.xyz", "cannot write '.xyz'"),
        ("analyze wake --bogus", "--bogus"),
        ("fit wake --model knn --k 0 -o m.hpst", "--k must be at least 1"),
        ("fit wake --model edgeconv --preset papers -o m.hpst", "did you mean 'paper'"),
        ("render wake --field sped -o a.png", "did you mean 'speed'"),
        ("render wake --patches wall -o a.png", "choose from: cylinder"),
        ("render wake --limits=2,1 -o a.png", "the lower first"),
        ("render wake --camera=1,2 -o a.png", "11 numbers"),
        ("analyze wake --every-step -o a.vtu", ".pvd"),
        ("info vortex-street:point=5", "did you mean 'points'"),
    ],
)
def test_a_wrong_word_is_one_line(words, message, cli):
    assert cli(*words.split()).refused(message)
