"""Names with spaces and letters beyond ASCII, where the system's locale knows only ASCII."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat

import hpst_desktop as hpst
import solver_files as files
import truth
from hpst_desktop.host import host
from hpst_desktop.plugin import Writer
from hpst_desktop.workbench.items import Opened
from hpst_desktop.workbench.workspace import Workspace, load_workspace, save_workspace

NAME = "Überströmung 流"
COLUMNS = dict(zip("xyuvp", truth.table().T, strict=True))
SOLVERS = {
    "": files.openfoam,
    ".cgns": files.cgns,
    ".exo": files.exodus,
    ".med": files.with_meshio,
    ".cas": files.fluent,
    " cff.cas.h5": files.fluent_cff,
    " restart.dat": files.su2_restart,
    ".nek5000": files.nek5000,
    ".mat": lambda path: savemat(path, COLUMNS),
    ".npz": lambda path: np.savez(path, **COLUMNS),
    ".tec": lambda path: path.write_text(f"VARIABLES = x y u v p\nZONE I=5, J=4, F=POINT\n{truth.rows(truth.table())}"),
}
PLUGIN = """
from hpst_desktop.plugin import *
@hookimpl
def hpst_analyses(): return [Analysis("größe", "Größe.", lambda flow: Result({"größe": len(flow)}))]
"""


def use_every_kind_of_file(folder):
    flow = hpst.Flow.from_pyvista(files.plane())
    for suffix, make in SOLVERS.items():
        make(folder / f"{NAME}{suffix}")
        truth.assert_true_to_formula(hpst.read(folder / f"{NAME}{suffix}"))
    for writer in host().records(Writer).values():
        truth.assert_true_to_formula(hpst.read(hpst.write(flow, folder / f"{NAME}{writer.suffixes[0]}")))
    source = folder / f"{NAME}.vtu"

    with Image.open(hpst.render(source, folder / f"{NAME}.png", width=200)) as picture:
        assert picture.width == 200

    model = hpst.load_model(hpst.fit(source, "linear").save(folder / f"{NAME}.hpst"))
    np.testing.assert_allclose(model([[1, 0.5]])[:, :2], truth.velocity([[1, 0.5]]), atol=1e-4)

    item = Opened(str(source), {})
    save_workspace(Workspace([item], {}, item), folder / f"{NAME}.hpstw")
    truth.assert_true_to_formula(load_workspace(folder / f"{NAME}.hpstw").chosen.opened()[0])

    (folder / f"{NAME}.py").write_text(PLUGIN, "utf-8")
    hpst.load_plugin(folder / f"{NAME}.py")
    summary = hpst.batch("analyze", folder / "* 流.vtu", folder / "für später", using="größe")["summary"]
    with summary.open(encoding="utf-8-sig") as table:
        assert [(row["source"], row["größe"]) for row in csv.DictReader(table)] == [(source.name, "20")]


def test_every_kind_of_file_takes_such_a_name(tmp_path):
    (folder := tmp_path / NAME).mkdir()
    settings = os.environ | {"LC_ALL": "C", "PYTHONPATH": str(Path(__file__).parents[1]), "HPST_HOME": str(folder)}
    done = subprocess.run([sys.executable, __file__, folder], env=settings, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")


def test_what_a_windows_pipe_cannot_spell_is_escaped():
    settings = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-m", "hpst_desktop", "plugins"], env=settings, capture_output=True)
    assert (done.returncode, b"\\u2207" in done.stdout) == (0, True), done.stderr


if __name__ == "__main__":
    use_every_kind_of_file(Path(sys.argv[1]))
