"""These tests drive a real window. They run in a process of their own, since torch must not share one with OpenGL."""

import gc
import sys

import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication
from user import User

from hpst_desktop.qt.window import Window


@pytest.fixture
def start(qtbot, home, monkeypatch):
    """Opens a window, and returns its user. Each is closed after the test."""
    QApplication.setAttribute(Qt.AA_DontUseNativeDialogs)
    monkeypatch.setattr("hpst_desktop.workbench.viewer._PAUSE_SECONDS", 0.01)
    users = []

    def new():
        window = Window()
        with qtbot.waitExposed(window):
            window.show()
        users.append(User(qtbot, window))
        users[-1].wait()
        return users[-1]

    yield new
    for user in users:
        if user.window.isVisible():
            user.quit()
        user.window.deleteLater()
    qtbot.wait(1)
    gc.collect()
    assert "torch" not in sys.modules


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def wake(user):
    """A user who has opened the wake sample."""
    user.click(user.window.start_page.buttons["wake"])
    return user
