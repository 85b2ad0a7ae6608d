"""What the tests of jobs share."""

import csv
import subprocess
import sys
import time
from pathlib import Path

import psutil

PLUGIN = Path(__file__).with_name("probe_plugin.py")
HPST = [sys.executable, "-m", "hpst_desktop"]


def write_frame(path, u):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("x,y,u,v\n" + "".join(f"{i % 4},{i // 4},{u},{i}\n" for i in range(16)))
    return path


def rows(path, without=("seconds",)):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [{name: cell for name, cell in row.items() if name not in without} for row in csv.DictReader(file)]


def column(path, name):
    return [row[name] for row in rows(path)]


def until(condition):
    """The limit is only there so that a fault fails the test and does not hang it."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Desk:
    """The folder through which a test watches and steers the probe plugin's tasks."""

    def __init__(self, folder):
        self.folder, self.started = folder, []
        folder.mkdir()
        (folder / "trace").touch()

    def __str__(self):
        return str(self.folder)

    def order(self, text):
        (self.folder / text).touch()

    def lift(self, text):
        (self.folder / text).unlink()

    def trace(self):
        """The name, process and parent process of each task that has started."""
        lines = (line.rsplit(" ", 2) for line in (self.folder / "trace").read_text().splitlines())
        return [(name, int(pid), int(parent)) for name, pid, parent in lines]

    def take(self):
        """The names of the tasks that have started since the last call."""
        names = sorted(name for name, *_ in self.trace())
        (self.folder / "trace").write_text("")
        return names

    def wait_for(self, name):
        return until(lambda: next((task[1:] for task in self.trace() if task[0] == name), None))

    def launch(self, *words):
        """The command, in a process of its own."""
        command = [*HPST, *map(str, words), "--desk", str(self), "--plugin", str(PLUGIN), "--json"]
        self.started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return self.started[-1]
