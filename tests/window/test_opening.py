import numpy as np
import pytest
import pyvista as pv
from qtpy.QtWidgets import QApplication
from user import PAPER

import hpst_desktop as hpst
import solver_files
import truth


def test_a_file_is_opened_and_is_on_the_next_start_page(start, tmp_path):
    solver_files.plane().save(path := tmp_path / "a & b.vtu")
    user = start()
    user.will_answer(path)
    user.click(user.window.start_page.buttons["Open a file…"])
    assert user.value(1, 0.5) == pytest.approx(np.hypot(4.5, -2), abs=0.1)
    user.menu("Dark theme")
    user.desk.docks[0].close()
    user.quit()

    user = start()
    user.pick(user.window.start_page.recent, "a & b.vtu")
    assert user.window.windowTitle().startswith("a & b.vtu")
    assert user.canvas.pixels()[2, 2].max() < 40
    assert [dock.isVisible() for dock in user.desk.docks] == [False, True, True, True]


def test_dropped_frames_and_folders_are_series(user, tmp_path):
    frames = [tmp_path / "run [1]" / f"f{step}.csv" for step in range(3)]
    for step, path in enumerate(frames):
        hpst.write(hpst.Flow.from_arrays(truth.grid(), np.tile([1.0 + step, 0], (20, 1))), path)
    user.drop(*frames)
    user.drop(frames[0].parent)
    assert [len(item.steps) for item in user.bench.items] == [3, 3]
    assert user.desk.time_bar.time.text() == "step 2 of 0–2"
    assert user.value(1, 0.5) == 3


def test_a_table_with_no_header_asks_for_its_columns(user, tmp_path):
    points = np.random.default_rng(0).uniform(0, 2, (300, 2))
    np.savetxt(tmp_path / "a.txt", np.column_stack([np.arange(300), truth.velocity(points), points]))
    user.drop(tmp_path / "a.txt")
    dialog = QApplication.activeModalWidget()
    assert "name its 5 columns" in dialog.banner.text
    assert float(dialog.table.rows()[1][3]) == points[0, 0]
    assert not dialog.open_button.isEnabled()
    for box, role in zip(dialog.roles[1:], "uvxy", strict=True):
        user.choose(box, role)
    user.choose(dialog.form.editors["length_unit"], "mm")
    user.until(dialog.open_button.isEnabled)
    assert "length: mm, velocity: m/s" in dialog.facts.text.toPlainText()
    user.click(dialog.open_button)
    user.show("velocity.x")
    assert user.value(1, 1) == pytest.approx(6, abs=0.1)
    assert user.viewer.frame.main.colouring.title == "velocity.x [m/s]"
    user.menu("Close the entry")
    user.pick(user.window.start_page.recent, "a.txt")  # with the same answers
    assert user.viewer.frame.main.colouring.title == "speed [m/s]"


def test_two_likely_velocities_are_offered(user, tmp_path):
    mesh = solver_files.plane()
    mesh["velocity"] = 10 * mesh["U"]
    mesh.save(tmp_path / "a.vtu")
    user.drop(tmp_path / "a.vtu")
    dialog = QApplication.activeModalWidget()
    user.choose(dialog.form.editors["velocity"], "velocity")
    user.until(dialog.open_button.isEnabled)
    user.click(dialog.open_button)
    assert user.value(1, 0.5) == pytest.approx(10 * np.hypot(4.5, -2), abs=1)


def test_a_bad_file_is_a_message_and_the_picture_stays(wake, tmp_path):
    before = wake.canvas.pixels()
    (tmp_path / "<b>a.vtu").write_text("junk")
    wake.drop(tmp_path / "<b>a.vtu")
    assert "<b>a.vtu: this is not a VTK XML file" in wake.problem
    wake.window.banner.hide()
    wake.wait()
    assert wake.entries == ["wake"]
    np.testing.assert_array_equal(wake.canvas.pixels(), before)


def test_a_damaged_step_shows_no_other_steps_picture(user, tmp_path):
    for step in range(3):
        hpst.write(hpst.Flow.from_arrays(truth.grid(), truth.velocity(truth.grid())), tmp_path / f"f{step}.vtu")
    (tmp_path / "f1.vtu").write_text("junk")
    user.drop(tmp_path)
    user.menu("Previous step")
    assert "f1.vtu" in user.problem
    assert (user.canvas.pixels() == PAPER).all()
    user.menu("Previous step")
    assert user.value(1, 0.5) == pytest.approx(np.hypot(4.5, -2), abs=0.1)


def test_a_bare_mesh_is_drawn_and_says_why_it_cannot_be_fitted(user, tmp_path):
    pv.ImageData(dimensions=(4, 4, 4)).save(tmp_path / "a.vti")
    user.drop(tmp_path / "a.vti")
    assert user.colour(1.4, 1.4, 1.5) != PAPER
    assert "has no velocity" in user.desk.results.text.toPlainText()
    user.reveal(user.desk.fit)
    assert "no velocity" in user.desk.fit.state.text()
    assert not user.desk.fit.run.isEnabled()


def test_it_fits_a_small_screen(wake):
    wake.fit("linear")
    least = wake.window.minimumSizeHint()
    assert least.width() <= 1200 and least.height() <= 680
    assert wake.canvas.width() > 700 and wake.canvas.height() > 380
