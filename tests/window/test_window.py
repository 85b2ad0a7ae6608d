"""These drive a real window. They run in a process of their own, since torch must not share one with OpenGL."""

import numpy as np
import pytest
import pyvista as pv
from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QApplication, QFileDialog, QLineEdit

import hpst_desktop as hpst
import solver_files
from hpst_desktop.qt.window import Window

WAIT = 60_000


@pytest.fixture
def window(qtbot):
    QApplication.setAttribute(Qt.AA_DontUseNativeDialogs)
    shown = Window()
    qtbot.addWidget(shown)
    with qtbot.waitExposed(shown):
        shown.show()
    return shown


@pytest.fixture
def click(qtbot, window):
    def press(widget, **where):
        qtbot.mouseClick(widget, Qt.LeftButton, **where)
        qtbot.waitUntil(lambda: not window.loading.busy and not window.saving.busy, timeout=WAIT)
        qtbot.wait(50)

    return press


def answer_dialog(qtbot, path):
    def type_name():
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    QTimer.singleShot(200, type_name)


def choose_field(window, click, name):
    fields = window.field_panel.fields
    item = fields.findItems(name, Qt.MatchExactly)[0]
    fields.scrollToItem(item)
    click(fields.viewport(), pos=fields.visualItemRect(item).center())


def colour_at(window, x, y):
    renderer = window.plotter.renderer
    renderer.SetWorldPoint(x, y, 0, 1)
    renderer.WorldToDisplay()
    column, row, _ = map(int, renderer.GetDisplayPoint())
    return window.plotter.screenshot(return_img=True)[::-1][row, column].astype(int)


def test_a_sample_shows_speed_divergence_and_the_threshold_region(window, click):
    click(window.start_buttons["wake"])
    assert window.field_panel.field == "speed"
    assert colour_at(window, 0, 0).min() == 255  # the cylinder
    assert colour_at(window, 1, 0)[1] < 90 < 180 < colour_at(window, 0.5, -1)[1]  # viridis: dark when slow

    choose_field(window, click, "divergence")
    assert np.ptp(colour_at(window, -1.5, 1.5)) < 15  # grey at zero
    choose_field(window, click, "above_threshold")
    assert colour_at(window, 0.5, -1).tolist() == [232, 89, 12]
    assert colour_at(window, 1, 0).tolist() == [223, 228, 234]

    def red_pixels():
        return (window.plotter.screenshot(return_img=True) == [224, 49, 49]).all(axis=2).sum()

    assert not red_pixels()
    click(window.field_panel.region, pos=window.field_panel.region.rect().topLeft() + type(window.pos())(8, 8))
    assert red_pixels() > 200


def test_the_time_slider_loads_another_step(window, click, qtbot):
    click(window.start_buttons["wake"])
    before = colour_at(window, 3, 0.5)
    qtbot.keyClick(window.field_panel.steps, Qt.Key_Home)
    qtbot.waitUntil(lambda: window.study.flow.time == 90.25, timeout=WAIT)
    assert np.abs(colour_at(window, 3, 0.5) - before).max() > 10


def test_a_file_is_opened_fitted_and_exported(window, click, qtbot, tmp_path):
    solver_files.plane(at_cells=True).save(tmp_path / "a.vtu")
    answer_dialog(qtbot, tmp_path / "a.vtu")
    click(window.start_buttons["Open a file…"])
    panel = window.fit_panel
    qtbot.keyClicks(panel.models, "linear")
    with qtbot.waitSignal(panel.fitted, timeout=WAIT):
        click(panel.fit_button)
    assert (window.field_panel.field, panel.scores.item(0, 0).text()) == ("fit: speed", "1.00000")
    answer_dialog(qtbot, tmp_path / "out")
    click(panel.export_button)
    np.testing.assert_allclose(pv.read(tmp_path / "out.vtu")["velocity"], solver_files.plane(True)["U"], atol=1e-12)


def start_long_fit(window, click, qtbot):
    click(window.start_buttons["wake"])
    panel = window.fit_panel
    panel.models.setCurrentText("edgeconv")
    panel.form.editors["epochs"].setText("100000")
    click(panel.fit_button)
    qtbot.waitUntil(lambda: panel.progress.value() > 5, timeout=WAIT)
    return panel


def test_the_window_answers_during_a_fit_and_stop_keeps_the_model(window, click, qtbot):
    panel = start_long_fit(window, click, qtbot)
    assert "Training on" in panel.progress.text()
    choose_field(window, click, "above_threshold")
    assert colour_at(window, 1, 0).tolist() == [223, 228, 234]
    with qtbot.waitSignal(panel.fitted, timeout=WAIT):
        click(panel.stop_button)
    assert panel.chosen.surrogate.provenance["stopped_early"]


def test_closing_mid_fit_ends_the_worker(window, click, qtbot):
    worker = start_long_fit(window, click, qtbot).worker
    window.close()
    assert not worker.alive


def test_bad_input_is_a_message_and_loses_nothing(window, click, qtbot, tmp_path):
    click(window.start_buttons["wake"])
    (tmp_path / "a.vtu").write_text("junk")
    window.open(tmp_path / "a.vtu")
    qtbot.waitUntil(window.message.isVisible, timeout=WAIT)
    assert "a.vtu: this is not a VTK XML file" in window.message.text()
    window.fit_panel.models.setCurrentText("knn")
    window.fit_panel.form.editors["k"].setText("many")
    click(window.fit_panel.fit_button)
    assert "--k must be a whole number" in window.message.text()
    assert len(window.study.flow) == 3024


def test_a_bare_mesh_opens_but_cannot_be_fitted(window, qtbot):
    window.open(hpst.Flow.from_pyvista(pv.ImageData(dimensions=(4, 4, 4))))
    qtbot.waitUntil(lambda: window.study is not None, timeout=WAIT)
    assert "has no velocity" in window.field_panel.notes.text()
    assert not window.fit_panel.fit_button.isEnabled()
