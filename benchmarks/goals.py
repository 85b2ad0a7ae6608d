"""The goals for whole processes and for the window, each beside its peer."""

import sys

import hpst_desktop as hpst
from features import CLAIM, peer_script
from measuring import HPST, apart, duration, heading, memory, race, row, verdict, whole_process

_OUR_START = """
import os
from hpst_desktop.cli.main import main
from hpst_desktop.qt import launch
def first_frame(*given):
    application, window = launch.start(*given)
    canvas = window.desk.canvas
    canvas.frameSwapped.connect(lambda: canvas.places and not canvas.behind and os._exit(0))
    application.exec()
launch.launch = first_frame
main(["view", "wake"])
"""
_BARE_START = """
import os, sys
import pyvista as pv
from pyvistaqt import QtInteractor
from qtpy.QtWidgets import QApplication
application = QApplication([])
plotter = QtInteractor()
plotter.resize(1350, 730)
plotter.add_mesh(pv.read(sys.argv[1]), scalars="speed")
plotter.view_xy()
plotter.frameSwapped.connect(lambda: os._exit(0))
plotter.show()
application.exec()
"""
_CELLS = 1_000_000


def commands(_):
    heading("Quick commands", "Command", "Time", "Over `import numpy`", "At most 5x")
    quick = {"hpst --help": ["--help"], "hpst plugins": ["plugins"], "hpst prove CLAIM": ["prove", CLAIM]}
    bare, *costs = race([[sys.executable, "-c", "import numpy"], *([*HPST, *words] for words in quick.values())], 9)
    for name, cost in zip(quick, costs, strict=True):
        row(f"`{name}`", duration(cost.seconds), f"{(ratio := cost.seconds / bare.seconds):.1f}x", verdict(ratio <= 5))


def pictures(inputs):
    columns = ["`hpst render`", "PyVista", "Faster by", "Memory", "PyVista's", "2x, in no more memory"]
    heading("From a million cells in a file to a picture of divergence", "Mesh", *columns)
    for shape in ("quads", "hexahedra", "tetrahedra"):
        for location in ("point", "cell"):
            path = inputs.get(f"mesh:{shape} {location}", _CELLS)
            render = [*HPST, "render", path, "--field", "divergence", "-o", path.with_name("ours.png")]
            ours, theirs = race([render, peer_script("picture", path)])
            met = theirs.seconds >= 2 * ours.seconds and ours.megabytes <= theirs.megabytes
            times = _beside(ours.seconds, theirs.seconds)
            row(f"{shape.title()}, values at {location}s", *times, memory(ours), memory(theirs), verdict(met))


def start(inputs):
    heading("From the start to the first frame of a sample", "Ours", "Bare pyvistaqt", "Faster by", "No slower")
    wake = hpst.read("wake")
    path = hpst.write(wake.with_fields({"speed": wake.speed}), inputs.folder / "wake.vtu")
    ours, theirs = race([[sys.executable, "-c", code, path] for code in (_OUR_START, _BARE_START)], 9)
    row(*_beside(ours.seconds, theirs.seconds), verdict(ours.seconds <= theirs.seconds))


def window(inputs):
    columns = ["Ours", "Plain PyVista", "Faster by", "2x", "PyVista, no multisampling"]
    heading("The window, on a million cells", "Mesh", "Action", *columns)
    stalls = []
    for shape in ("quads", "hexahedra"):
        actions, stall = apart("window.seconds", shape, _CELLS, inputs.seed).answer
        stalls.append(stall)
        for name, (ours, theirs, tuned) in actions.items():
            row(shape.title(), name, *_beside(ours, theirs), verdict(theirs >= 2 * ours), duration(tuned))
    print(f"\nOpening, analysing and fitting stalled the event loop for at most {duration(max(stalls))}.")


def frames(inputs):
    """With 20,000 cells, keeping the velocity of 1,000 frames would add 480 MB."""
    heading("Memory over a long series", "Work", "100 frames", "1,000 frames", "Within 10%")
    paths = [inputs.get(f"series:{count}", 20_000) for count in (100, 1000)]
    works = {
        **{
            f"analyze --using {name}": ["analyze", "--using", name] for name in ("statistics", "spectrum", "pod", "dmd")
        },
        "analyze --every-step": ["analyze", "--every-step", "-o", inputs.folder / "every.pvd"],
        "convert": ["convert", "-o", inputs.folder / "converted.xdmf"],
        "render": ["render", "--width", "400", "-o", inputs.folder / "frames.gif"],
        "fit --model linear": ["fit", "--model", "linear", "-o", inputs.folder / "model.hpst"],
    }
    for name, words in works.items():
        _flat(f"`{name}`", *(whole_process([*HPST, *words, path]) for path in paths))
    _flat("Showing each step in the window", *(apart("window.play", path) for path in paths))


def _flat(name, few, many):
    row(name, memory(few), memory(many), verdict(many.megabytes <= 1.1 * few.megabytes))


def _beside(ours, theirs):
    return duration(ours), duration(theirs), f"{theirs / ours:.1f}x"
