"""These tests drive a real window. They run in a process of their own, since torch must not share one with OpenGL."""

import gc
import sys

import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication
from user import User

from hpst_desktop.qt.window import Window
from hpst_desktop.workbench.jobs import Pool


@pytest.fixture(scope="session", autouse=True)
def _frozen_libraries():
    gc.freeze()  # as the launcher does, so that collections do not walk them


@pytest.fixture(scope="session")
def spare_workers():
    yield (spare := [])
    for worker in spare:
        worker.close()


@pytest.fixture
def pool(spare_workers):
    """Starting a worker is most of a short test's cost, so each window hands its idle ones on to the next."""

    class Inherited(Pool):
        def __init__(self):
            super().__init__()
            self._idle, spare_workers[:] = spare_workers[:], []
            self._all.update(self._idle)

        def close(self):
            idle, self._idle = self._idle, []
            self._all.difference_update(idle)
            spare_workers.extend(idle)
            super().close()

    return Inherited


@pytest.fixture
def start(qtbot, home, monkeypatch, pool):
    """Opens a window, and returns its user. Each is closed after the test."""
    QApplication.setAttribute(Qt.AA_DontUseNativeDialogs)
    monkeypatch.setattr("hpst_desktop.workbench.viewer._PAUSE_SECONDS", 0.01)
    users = []

    def new(*, own_workers=False):
        """Only workers of its own have this test's home and working folder, and end with the window."""
        monkeypatch.setattr("hpst_desktop.workbench.jobs.Pool", Pool if own_workers else pool)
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
