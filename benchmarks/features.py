"""Every feature through Python, the command line and the window, beside its peer, and how its cost grows."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
from measuring import HPST, apart, duration, heading, least_seconds, memory, row, verdict, whole_process

CLAIM = "div(cross(u, v)) = dot(v, curl(u)) - dot(u, curl(v))"
MOST_GROWTH = 12


class Feature(NamedTuple):
    task: str
    name: str
    source: str  # a method of Inputs, and after a colon its further arguments
    peer: str | None
    options: dict = {}  # noqa: RUF012 - never changed
    large: int = 1_000_000

    @property
    def title(self):
        return f"{self.task} {self.name}"


_STEADY, _SERIES, _SOLVER = {"viscosity": 0.01, "steady": True}, {"large": 200_000}, {"large": 300_000}
_FIT = {"large": 100_000}
FEATURES = [
    Feature("read", "VTU", "mesh:hexahedra", "read"),
    Feature("read", "raw VTU", "raw", "read"),
    Feature("read", "legacy VTK", "saved:vtk", "read"),
    Feature("read", "VTKHDF", "saved:vtkhdf", "read"),
    Feature("read", "XDMF", "written:xdmf", "read_xdmf"),
    Feature("read", "PVD", "series", "read", **_SERIES),
    Feature("read", "CSV", "vectors", "read_table"),
    Feature("read", "Tecplot", "vectors:dat", "read"),
    Feature("read", "npz", "vectors:npz", "read_npz"),
    Feature("read", "MATLAB", "vectors:mat", "read_matlab"),
    Feature("read", "CGNS", "solver:a.cgns", "read", **_SOLVER),
    Feature("read", "OpenFOAM", "solver:case", "read_openfoam", **_SOLVER),
    Feature("read", "EnSight", "solver:a.case", "read", **_SOLVER),
    Feature("read", "Exodus", "solver:a.exo", "read", **_SOLVER),
    Feature("read", "Fluent", "solver:a.cas", "read_fluent", **_SOLVER),
    Feature("read", "Fluent CFF", "solver:a.cas.h5", "read_fluent_cff", **_SOLVER),
    Feature("read", "Nek5000", "solver:a.nek5000", "read", **_SOLVER),
    Feature("read", "SU2", "solver:restart.dat", None),
    Feature("read", "Gmsh", "solver:a.msh", "read_gmsh", **_SOLVER),
    Feature("convert", "VTU", "mesh:hexahedra", "convert"),
    Feature("render", "divergence", "mesh:quads", "picture"),
    Feature("analyze", "physics", "mesh:hexahedra", "physics"),
    Feature("analyze", "threshold", "mesh:quads", "threshold"),
    Feature("analyze", "vortices", "mesh:quads", "vortices"),
    Feature("analyze", "residuals", "mesh:quads", "residuals", _STEADY),
    Feature("analyze", "expression", "mesh:quads", "expression", {"expression": "grad(u) @ u"}),
    Feature("analyze", "audit", "mesh:hexahedra", "audit"),
    Feature("analyze", "difference", "mesh:quads", "difference", {"against": ..., "shift": "0.001,0"}),
    Feature("analyze", "validate", "vectors", "validate"),
    Feature("analyze", "pressure", "vectors", "pressure", _STEADY),
    *(Feature("analyze", name, "series", name, **_SERIES) for name in ("statistics", "spectrum", "pod", "dmd")),
    *(Feature("fit", name, "samples", name, **_FIT) for name in ("mean", "linear", "knn", "rbf")),
    Feature("fit", "stream-gnn", "samples", "rbf", **_FIT),
    Feature("fit", "edgeconv", "samples", None, {"epochs": 10}, **_FIT),
    *(Feature("cases", name, "cases", None, **_SOLVER) for name in ("nearest", "interpolation")),
    *(Feature("cases", name, "cases", None, {"steps": 300}, **_SOLVER) for name in ("mlp", "design-gnn")),
    Feature("tune", "knn", "samples", None, **_FIT),
    Feature("run", "rbf", "samples", None, **_FIT),
    Feature("prove", "a claim", "", "prove", large=0),
]


def options_of(feature, path):
    """An ellipsis stands for the source itself."""
    return {name: str(path) if value is ... else value for name, value in feature.options.items()}


def scratch(path, name):
    """A name beside the input that nothing has yet, since `tune` would resume."""
    return next(x for k in range(1000) if not (x := Path(path).parent / f"{k}-{name}").exists())


def in_python(feature, path):
    import hpst_desktop as hpst

    name, options = feature.name, options_of(feature, path)
    work = {
        "read": lambda: hpst.read(path),
        "convert": lambda: hpst.write(hpst.read(path), Path(path).with_name("ours.vtu")),
        "render": lambda: hpst.render(path, Path(path).with_name("ours.png"), name),
        "analyze": lambda: hpst.analyze(path, name, **options),
        "fit": lambda: hpst.fit(flow := hpst.read(path), name, **options)(flow.positions[:, :2]),
        "cases": lambda: hpst.fit_cases(path, name, **options),
        "tune": lambda: hpst.tune(path, name, output=scratch(path, "study")),
        "run": lambda: hpst.run(path, Path(path).with_name("run"), name),
        "prove": lambda: hpst.prove(CLAIM),
    }
    work[feature.task]()


def commands(feature, path):
    """A fit is followed by a prediction at its samples, as in Python and in the window."""
    name, beside = feature.name, Path(path).with_name
    flags = [f"--{key}" if x is True else f"--{key}={x}" for key, x in options_of(feature, path).items()]
    fit = ["--model", name, *flags, "-o", beside("model.hpst")]
    return {
        "read": [["info", path]],
        "convert": [["convert", path, "-o", beside("ours.vtu")]],
        "render": [["render", path, "--field", name, "-o", beside("ours.png")]],
        "analyze": [["analyze", path, "--using", name, *flags]],
        "fit": [["fit", path, *fit], ["predict", beside("model.hpst"), "--at", path, "-o", beside("ours.csv")]],
        "cases": [["fit", "--cases", path, *fit]],
        "tune": [["tune", path, "--model", name, "-o", scratch(path, "study")]],
        "run": [["run", path, "--model", name, "-o", beside("run")]],
        "prove": [["prove", CLAIM]],
    }[feature.task]


def warm_seconds(index, peer, first, paths):
    """For each path, in a process that has already done the same to the first."""
    feature = FEATURES[index]
    work = getattr(peers, feature.peer) if peer else partial(in_python, feature)
    work(first)
    return [least_seconds(partial(work, path)) for path in paths]


def measure(inputs, chosen):
    columns = ["Samples", "Python", "Peer", "Command", "Peer's script", "Window", "Memory", "Peer's", "At 10x the size"]
    heading("Features", "Feature", *columns)
    for index, feature in enumerate(FEATURES):
        if re.search(chosen, feature.title, re.IGNORECASE):
            _measure(inputs, index, feature)


def _measure(inputs, index, feature):
    sizes = [feature.large // share for share in (100, 10, 1)] if feature.large else [0]
    paths = [inputs.get(feature.source, size) if size else inputs.folder / "none" for size in sizes]
    ends = list(dict.fromkeys([paths[0], paths[-1]]))
    ours = [apart("features.warm_seconds", index, False, paths[0], [path]) for path in paths]
    theirs = apart("features.warm_seconds", index, True, paths[0], ends).answer if feature.peer else None
    shown = apart("driving.seconds", index, ends).answer
    for place, (end, path) in enumerate(zip((0, -1), ends, strict=False)):
        steps = [_best([*HPST, *words]) for words in commands(feature, path)]
        script = _best(peer_script(feature.peer, path)) if theirs else None
        row(
            feature.title,
            f"{sizes[end]:,}" if sizes[end] else "",
            duration(ours[end].answer[0]),
            duration(theirs[place]) if theirs else "",
            duration(sum(step.seconds for step in steps)),
            duration(script.seconds) if script else "",
            duration(shown[place]) if shown else "",
            memory(max(steps, key=lambda step: step.megabytes)),
            memory(script) if script else "",
            _growth(*ours[1:]) if end else "",
        )


def peer_script(name, path):
    return [sys.executable, "-c", f"import peers, sys; peers.{name}(sys.argv[1])", path]


def _best(command):
    first = whole_process(command)
    return first if first.seconds > 2 or "tune" in command else min(first, whole_process(command))


def _growth(medium, large):
    time, size = large.answer[0] / medium.answer[0], large.megabytes / medium.megabytes
    return f"{time:.1f}x time, {size:.1f}x memory: {verdict(max(time, size) <= MOST_GROWTH)}"
