import gc
import weakref

import numpy as np
import pytest
import pyvista as pv
from qtpy.QtCore import QPoint, QPointF, Qt
from user import NO, PAPER, YES, in_shell, nearest

import hpst_desktop as hpst
import truth
from hpst_desktop.plugin import Mesh

WAKE = hpst.read_series("wake")
INK, PATCH = [22, 24, 27], [224, 49, 49]


def test_each_field_is_one_click_away_and_true_to_its_bar(wake):
    row, place = nearest(WAKE[-1], 3, 0.5)
    assert wake.colour(0, 0) == PAPER  # the cylinder
    assert wake.value(*place) == pytest.approx(WAKE[-1].speed[row], abs=0.01)
    wake.show("vorticity")
    colouring = wake.viewer.frame.main.colouring
    assert (colouring.title, colouring.limits[0]) == ("vorticity [1/s]", -colouring.limits[1])
    assert wake.value(*place) == pytest.approx(hpst.analyze("wake")["vorticity"][row], abs=0.1)
    wake.show("divergence")
    assert np.ptp(wake.colour(-1.5, 1.5)) < 15  # grey at zero
    wake.show("above_threshold")
    assert (wake.colour(0.5, -1), wake.colour(1, 0)) == (YES, NO)

    wake.show("speed")
    wake.type(wake.desk.display.colours.high, "5", enter=True)
    wake.choose(wake.desk.display.colours.map, "gray")
    assert wake.colour(*place) == pytest.approx([255 * (WAKE[-1].speed[row] - 0.0245) / 4.9755] * 3, abs=2)
    wake.type(wake.desk.display.colours.high, "-1", enter=True)
    assert "the lower first" in wake.desk.display.banner.text


def test_the_threshold_starts_at_the_adaptive_value_and_follows_the_slider(wake):
    box, speed, overview = wake.desk.display.threshold, WAKE[-1].speed, hpst.analyze("wake")
    assert float(box.level.text()) == pytest.approx(overview["threshold"], rel=1e-5)
    assert box.share.text().startswith(f"{overview['share_above_threshold']:.1%}")
    places = [nearest(WAKE[-1], x, y) for x in np.arange(3, 9.5, 0.9) for y in (-1, 0, 1)]
    plain = [wake.colour(*place) for _, place in places]

    def faded():
        return [
            wake.colour(*place) != pytest.approx(before, abs=3)
            for (_, place), before in zip(places, plain, strict=True)
        ]

    wake.click(box.fading)
    assert faded() == [speed[row] <= overview["threshold"] for row, _ in places]
    middle = QPoint(7 + round((box.slider.width() - 14) * box.slider.value() / 1000), box.slider.height() // 2)
    wake.drag(middle, middle - QPoint(60, 0), widget=box.slider)
    level = float(box.level.text())
    assert 0.7 < level < 1
    assert box.share.text().startswith(f"{np.mean(speed > level):.1%}")
    assert faded() == [speed[row] <= level for row, _ in places]
    wake.click(box.adaptive)
    assert float(box.level.text()) == pytest.approx(overview["threshold"], rel=1e-5)


def test_time_steps_and_plays_on_a_scale_that_holds_still(wake):
    bar, (row, place) = wake.desk.time_bar, nearest(WAKE[-1], 3, 0.5)
    limits = wake.viewer.frame.main.colouring.limits
    wake.qtbot.keyClick(bar.slider, Qt.Key_Home)
    wake.wait()
    assert bar.time.text() == "step 0 of 0–79, t = 90.25"
    assert wake.value(*place) == pytest.approx(WAKE[0].speed[row], abs=0.01)
    wake.qtbot.mouseClick(bar.play, Qt.LeftButton)
    wake.until(lambda: wake.viewer.frame.content.step >= 8)
    wake.click(bar.play)
    assert wake.value(*place) == pytest.approx(WAKE[bar.slider.value()].speed[row], abs=0.01)
    assert wake.viewer.frame.main.colouring.limits == limits


def test_steps_that_have_been_left_are_let_go(user, monkeypatch):
    monkeypatch.setattr("hpst_desktop.workbench.items._MOST_KEPT_STEPS", 3)
    loaded, mesh = [], Mesh(truth.grid())

    def load(step):
        loaded.append(weakref.ref(velocity := (1 + step) * truth.velocity(truth.grid())))
        return hpst.Flow(mesh, velocity)

    user.window.files.open(hpst.Series.numbered(1000, load))
    user.wait()
    user.show("vorticity")
    for _ in range(15):
        user.qtbot.keyClick(user.desk.time_bar.slider, Qt.Key_Left)
        user.wait()
    gc.collect()
    assert len(loaded) == 16 and 1 <= sum(ref() is not None for ref in loaded) <= 4


def test_overlays_and_patches_come_and_go(wake):
    plain = wake.canvas.pixels()
    for name in ("Mesh", "Smooth", "Arrows", "Streamlines", "Contours"):
        wake.tool(name)
        assert (wake.canvas.pixels() != plain).any(axis=2).sum() > 2000, name
        assert wake.colour(0, 0) == PAPER, name
        wake.tool(name)
        np.testing.assert_array_equal(wake.canvas.pixels(), plain)
    wake.pick(wake.desk.display.patches.names, "cylinder", tick=True)
    assert wake.colour(0.5, 0) == wake.colour(0, -0.5) == PATCH


def test_dragging_moves_the_picture_and_the_wheel_zooms_at_the_pointer(wake):
    start, hole = wake.at(0, 0), wake.count(PAPER)
    wake.drag(start, start + QPointF(200, 30))
    moved = start + QPointF(200, 30)
    assert wake.canvas.pixels()[round(moved.y()), round(moved.x())].tolist() == PAPER
    wake.scroll(moved, 5)
    assert (wake.at(0, 0) - moved).manhattanLength() < 1
    assert wake.colour(0.45, 0) == PAPER != wake.colour(0.55, 0)
    wake.tool("Reset the view")
    assert wake.count(PAPER) == hole


def test_probe_line_and_history(wake, tmp_path):
    panel, (row, place) = wake.desk.probe, nearest(WAKE[-1], 3, 0.5)
    wake.click(wake.canvas, wake.at(*place).toPoint())
    values = dict(panel.values.rows())
    assert (int(values["cell"]), float(values["speed [m/s]"])) == (row, pytest.approx(WAKE[-1].speed[row], rel=1e-5))
    wake.click(panel.over_time)
    times, speeds = panel.history.view.listDataItems()[0].getData()
    np.testing.assert_allclose([times, speeds], [WAKE.times, [flow.speed[row] for flow in WAKE]], rtol=1e-6)
    exec(wake.bench.history[-1].python(), copied := {})
    np.testing.assert_allclose(copied["values"], speeds)

    wake.drag(wake.at(-1.5, 0.01), wake.at(2.5, 0.01), Qt.ShiftModifier)
    distances, speeds = panel.line.view.listDataItems()[0].getData()
    assert distances[-1] == pytest.approx(4)
    np.testing.assert_allclose(distances[np.isnan(speeds)][[0, -1]], [1, 2], atol=0.02)  # the cylinder
    assert speeds[0] == pytest.approx(WAKE[-1].speed[nearest(WAKE[-1], -1.5, 0.01)[0]], abs=0.02)
    wake.menu("Copy the probe as a command line")
    at_probe, *along_line = in_shell(wake.clipboard, tmp_path).splitlines()
    assert float(at_probe) == WAKE[-1].speed[row]
    np.testing.assert_allclose(np.loadtxt(along_line).T, [distances, speeds])
    wake.drag(wake.at(1, -0.1), wake.at(1, 0.1), Qt.ShiftModifier)
    wake.show("pressure")
    assert [panel.line.view.getAxis(side).autoSIPrefixScale for side in ("left", "bottom")] == [1, 1]  # small numbers
    wake.click(wake.canvas, wake.at(0, 0.2).toPoint())
    assert not panel.values.rows()


def test_a_copied_table_keeps_its_numbers_and_no_name_becomes_a_formula(user):
    user.window.files.open(hpst.Flow.from_arrays(truth.grid(), **{"=1+\t@a": np.full(20, -2.5)}))
    user.wait()
    user.click(user.canvas, user.at(1, 0.5).toPoint())
    user.desk.probe.values.actions()[0].trigger()
    assert user.clipboard.splitlines()[:2] == ["field\tvalue", "'=1+ @a\t-2.5"]


def test_a_volume_has_a_slice_to_drag_and_an_isosurface(user, tmp_path):
    grid = pv.ImageData(dimensions=(11, 11, 11), spacing=(0.1, 0.1, 0.1))
    x, _, z = grid.points.T
    grid["U"] = np.column_stack([1 + x + 2 * z, 0 * x + 0.1, 0 * x])
    grid.save(tmp_path / "a.vti")
    user.drop(tmp_path / "a.vti")
    box = user.desk.display.volume
    user.click(box.switches["boundary"])
    user.show("velocity.x")
    assert (box.axis.currentText(), user.value(0.3, 0.5, 0.5)) == ("z", pytest.approx(2.3, abs=0.02))

    user.drag(user.at(0.5, 0.5, 0.5), user.at(0.5, 0.5, 0.83), Qt.ControlModifier)
    assert float(box.at.text()) == pytest.approx(0.83, abs=0.001)
    assert user.value(0.3, 0.5, 0.83) == pytest.approx(2.96, abs=0.02)
    user.drag(QPointF(300, 200), QPointF(260, 220))  # turned, the slice still reads true
    assert user.value(0.7, 0.2, 0.83) == pytest.approx(3.36, abs=0.02)

    user.choose(box.axis, "none")
    assert user.colour(0.5, 0.5, 0.25) == PAPER
    user.click(box.switches["isosurface"])
    user.type(user.desk.display.threshold.level, "2", enter=True)
    assert user.colour(0.5, 0.5, 0.25) != PAPER
    points = user.viewer.frame.main.layers["isosurface"].shape.points
    np.testing.assert_allclose(1 + points[:, 0] + 2 * points[:, 2], 2, atol=1e-5)


@pytest.mark.parametrize("location", ["points", "cells"])
def test_a_plane_too_dense_to_draw_cell_by_cell_stays_exact_when_zoomed(location, user):
    lines = np.linspace(0, 1, 341) ** 2, np.linspace(0, 0.5, 341)
    grid = pv.RectilinearGrid(*lines, [0.0]).cast_to_unstructured_grid()
    grid = grid.extract_cells(np.linalg.norm(grid.cell_centers().points - [0.5, 0.25, 0], axis=1) > 0.05)
    x, y, z = (grid if location == "points" else grid.cell_centers()).points.T
    grid.clear_data()
    grid["U"] = np.column_stack([2 + np.sin(90 * x), y, z])
    user.window.files.open(flow := hpst.Flow.from_pyvista(grid))
    user.wait()
    user.show("velocity.x")
    assert user.viewer.frame.main.layers["image"].image is not None
    row, place = nearest(flow, 0.56, 0.25)
    for notches in (0, 12):
        user.scroll(user.at(*place), notches)
        assert user.colour(0.545, 0.25) == PAPER
        assert user.value(*place) == pytest.approx(flow.velocity[row, 0], abs=0.01 if notches else 0.15)
    plain = user.canvas.pixels().copy()
    user.tool("Mesh")
    cell = user.at(place[0] + 2 * place[0] ** 0.5 / 340, 0.25 - 0.5 / 340) - user.at(place[0], 0.25)
    inked = (user.canvas.pixels() != plain).any(axis=2).sum() / (plain != PAPER).any(axis=2).sum()
    assert inked == pytest.approx(1 / cell.x() + 1 / cell.y(), rel=0.3)  # a line a pixel wide around each cell
    assert user.viewer.frame.main.layers["edges"].shape.n_cells < grid.n_cells / 4
    user.tool("Mesh")
    user.click(user.desk.display.threshold.fading)
    assert min(user.colour(*place)) > 190
