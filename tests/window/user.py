"""What a person does at the window, through real mouse and key events, and what they see."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
from qtpy.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from qtpy.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent, QWheelEvent
from qtpy.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QTabWidget,
)

from hpst_desktop.cli.main import main

PATIENCE = 180_000
PAPER, NO, YES = [255, 255, 255], [223, 228, 234], [232, 89, 12]


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.desk = qtbot, window, window.desk
        self.bench, self.viewer, self.canvas = window.bench, window.bench.viewer, window.desk.canvas
        self._answers = []
        QTimer(window, timeout=self._answer).start(20)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait(self):
        """Until all work is done, but for fits, which may be meant to go on."""
        self.until(lambda: all(job.stopping == "keep best" for job in self.bench.jobs.running))
        QApplication.processEvents()

    def finish(self):
        self.until(lambda: not self.bench.jobs.running)

    def quit(self):
        self.window.close()
        self.until(lambda: not self.window.isVisible())

    def click(self, widget, position=None):
        self.reveal(widget)
        assert widget.isVisible() and widget.isEnabled()
        position = position or (QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else QPoint())
        self.qtbot.mouseClick(widget, Qt.LeftButton, pos=position)
        self.wait()

    def reveal(self, widget):
        for tabs in self.window.findChildren(QTabWidget):
            for index in range(tabs.count()):
                if tabs.widget(index).isAncestorOf(widget):
                    self.qtbot.mouseClick(tabs.tabBar(), Qt.LeftButton, pos=tabs.tabBar().tabRect(index).center())
        QApplication.processEvents()

    def pick(self, view, text, *, tick=False):
        """Click the row of a list, tree or table that starts with the text, or with `tick` its check box."""
        self.reveal(view)
        model = view.model()
        (index, *_) = model.match(model.index(0, 0), Qt.DisplayRole, text, 1, Qt.MatchStartsWith | Qt.MatchRecursive)
        view.scrollTo(index)
        area = view.visualRect(index)
        self.click(view.viewport(), QPoint(area.left() + (10 if tick else 30), area.center().y()))

    def choose(self, box, text):
        """From a drop-down list."""
        self.reveal(box)
        assert box.findText(text) >= 0
        while box.currentText() != text:
            self.qtbot.keyClick(box, Qt.Key_Down if box.findText(text) > box.currentIndex() else Qt.Key_Up)
        self.wait()

    def type(self, editor, text, *, enter=False):
        self.reveal(editor)
        editor = editor.lineEdit() if isinstance(editor, QComboBox) else editor
        editor.selectAll()
        self.qtbot.keyClick(editor, Qt.Key_Delete)
        self.qtbot.keyClicks(editor, text)
        if enter:
            self.qtbot.keyClick(editor, Qt.Key_Return)
            self.wait()

    def menu(self, text, *answers):
        """Click a menu's entry. The answers go to the dialogs that it opens."""
        action = self.window.menus[text]
        assert action.isEnabled()
        menu = next(x for x in self.window.menuBar().findChildren(QMenu) if action in x.actions())
        self.will_answer(*answers)
        menu.popup(self.window.mapToGlobal(QPoint()))
        self.qtbot.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(action).center())
        self.wait()

    def tool(self, text):
        self.click(self.window.menus.toolbar.widgetForAction(self.window.menus[text]))

    def will_answer(self, *answers):
        self._answers = list(answers)

    def _answer(self):
        """Dialogs are closed from the event loop, since closing one may open another."""
        dialog = QApplication.activeModalWidget()
        if self._answers and isinstance(dialog, QMessageBox):
            QTimer.singleShot(0, dialog.button(QMessageBox.Yes if self._answers.pop(0) else QMessageBox.Cancel).click)
        elif self._answers and isinstance(dialog, QFileDialog | QInputDialog) and not dialog.property("answered"):
            dialog.setProperty("answered", True)
            (dialog.findChild(QLineEdit, "fileNameEdit") or dialog.findChild(QLineEdit)).setText(
                str(self._answers.pop(0))
            )
            QTimer.singleShot(0, dialog.accept)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPoint(400, 300), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
            QApplication.sendEvent(self.window, event)
            assert event.isAccepted() or kind is QDropEvent
        self.wait()

    def show(self, field):
        self.pick(self.desk.fields.names, field)

    def analyse(self, name, **typed):
        self._run(self.desk.analysis, name, typed)

    def fit(self, name, *, wait=True, **typed):
        self._run(self.desk.fit, name, typed)
        if wait:
            self.finish()

    def _run(self, panel, name, typed):
        self.choose(panel.chooser, name)
        for option, text in typed.items():
            self.type(panel.form.editors[option], text)
        self.click(panel.run)

    def at(self, *point, pane=0):
        """Where a point of the flow is seen in the canvas."""
        self.canvas.pixels()  # which brings the panes' places up to date
        (left, bottom, width, height), camera = self.canvas.places[pane].view, self.viewer.outlook.camera
        right, up = camera.axes[:2] @ ([*point, 0][:3] - camera.focus) / camera.pixel((width, height))
        return QPointF(left + width / 2 + right, self.canvas.height() - (bottom + height / 2 + up))

    def drag(self, start, end, modifier=Qt.NoModifier, widget=None):
        kinds = QEvent.MouseButtonPress, QEvent.MouseMove, QEvent.MouseMove, QEvent.MouseButtonRelease
        for kind, place in zip(kinds, (start, (start + end) / 2, end, end), strict=True):
            pressed = Qt.NoButton if kind == QEvent.MouseMove else Qt.LeftButton
            held = Qt.NoButton if kind == QEvent.MouseButtonRelease else Qt.LeftButton
            QApplication.sendEvent(widget or self.canvas, QMouseEvent(kind, QPointF(place), pressed, held, modifier))
        self.wait()

    def scroll(self, place, notches):
        turn = QPoint(0, 120 * notches)
        event = QWheelEvent(place, place, QPoint(), turn, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
        QApplication.sendEvent(self.canvas, event)
        self.wait()

    def colour(self, *point, pane=0):
        place = self.at(*point, pane=pane) * self.canvas.devicePixelRatioF()
        return self.canvas.pixels()[int(place.y()), int(place.x())].astype(int).tolist()

    def value(self, *point, pane=0):
        """What the colour at a point reads as on that pane's colour bar."""
        colouring = self.viewer.frame.drawings[pane].colouring
        scale = np.linspace(*colouring.limits, 256)
        misses = np.abs(255 * colouring.rgb(scale) - self.colour(*point, pane=pane)).max(axis=1)
        assert misses.min() < 16, "that colour is not on the bar"
        return scale[misses.argmin()]

    def count(self, colour):
        return int((self.canvas.pixels() == colour).all(axis=2).sum())

    @property
    def entries(self):
        return [entry.text(0) for entry in self.desk.data.entries.values()]

    @property
    def problem(self):
        return self.window.banner.text

    @property
    def clipboard(self):
        return QApplication.clipboard().text()


def in_shell(command, folder):
    """What it prints."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(["sh", "-c", command], cwd=folder, env={**os.environ, "PATH": path}, text=True)


def ways_to_repeat(script):
    """Its commands, and its Python, each in this process."""

    def commands():
        assert not any(main(shlex.split(line)[1:]) for line in script.commands("POSIX shell").split(" &&\n"))

    return commands, lambda: exec(script.python(), {})


def nearest(flow, *point):
    """A sample's row, and its position."""
    row = np.linalg.norm(flow.positions - [*point, 0][:3], axis=1).argmin()
    return row, flow.positions[row]
