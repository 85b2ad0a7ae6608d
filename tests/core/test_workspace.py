import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import hpst_desktop as hpst
import truth
from hpst_desktop.host import host
from hpst_desktop.workbench.items import Analysed, Opened
from hpst_desktop.workbench.jobs import Job, Pool
from hpst_desktop.workbench.workspace import Workspace, load_workspace, save_workspace

# As the first release wrote it. Every later one has to open this.
FIRST_FORMAT = """{"format": 1, "chosen": 2, "models": [], "items": [
 {"kind": "opened", "source": "wake", "relative": null, "options": {"flip_y": true}, "scales": {"speed": ["viridis", [0.0, 2.0]]},
  "view": {"step": 3, "probe": [1, 0, 0], "line": null, "side_by_side": false,
   "look": {"field": "pressure", "arrows": true, "limits": [-1, 1], "camera": [4, 0, 0, 0, 0, 1, 0, 1, 0, 6, 2]}}},
 {"kind": "analysed", "parent": 0, "using": "validate", "options": {"threshold": 3}, "only_step": null, "scales": {}},
 {"kind": "swapped", "parent": 1, "field": "velocity_validated", "scales": {}}]}"""


def written(path, text):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("workspace.json", text)
    return path


def test_the_first_format_opens(tmp_path):
    workspace = load_workspace(written(tmp_path / "a.hpstw", FIRST_FORMAT))
    outlook = workspace.outlooks[workspace.items[0]]
    assert [item.name for item in workspace.chosen.lineage] == ["wake", "validate", "velocity_validated"]
    assert (outlook.step, outlook.look.limits, outlook.look.arrows, outlook.camera.focus[0]) == (3, (-1, 1), True, 4)


def test_a_stored_workspace_opens_whole():
    """Its cases are inflow · (1 + 2x + 3y, x − 2y). It was saved in another folder."""
    workspace = load_workspace(Path(__file__).parents[1] / "data" / "stored" / "workspace" / "study.hpstw")
    data, validated, swapped, fit, grid, table, design = workspace.items
    assert [item.parent for item in workspace.items] == [None, data, validated, swapped, swapped, None, table]
    assert (workspace.chosen, design.parameters, validated.options) == (design, {"inflow": 2.5}, {"threshold": 3})
    outlook = workspace.outlooks[data]
    assert (outlook.look.limits, outlook.probe.tolist(), outlook.line[1].tolist()) == ((0, 9), [1, 0.5, 0], [2, 1, 0])
    assert (fit.is_fit, fit.scores["r2"], grid.model, fit.scales.held["error"][0]) == (True, 1, fit.model, "magma")

    job = Job("", pool := Pool(), "drop")
    for item, samples, inflow in ((fit, 20, 1), (grid, 6, 1), (design, 20, 2.5)):
        item.root.opened()
        flow = item.flow(item.steps[-1], job)
        x, y, _ = flow.positions.T
        assert len(flow) == samples
        np.testing.assert_allclose(flow.velocity[:, :2].T / inflow, [1 + 2 * x + 3 * y, x - 2 * y], atol=0.01)
    assert (fit.flow(0, job).fields["held_out"].sum(), data.flow(0, job).units.length) == (4, "m")
    pool.close()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "needs a newer release"),
        ('"parent": 1', '"parent": 7', "damaged"),
        ("[-1, 1]", "[1, -1]", "the lower first"),
        ("{", "[", "damaged"),
    ],
)
def test_a_workspace_that_cannot_be_opened_says_why(old, new, message, tmp_path):
    with pytest.raises(hpst.InputError, match=message):
        load_workspace(written(tmp_path / "a.hpstw", FIRST_FORMAT.replace(old, new, 1)))


def test_data_from_python_is_kept_beside_the_workspace(tmp_path):
    item = Opened(hpst.Flow.from_arrays(truth.grid(), truth.velocity(truth.grid())), {})
    save_workspace(Workspace([item], {}, item), tmp_path / "a.hpstw")
    flow = load_workspace(tmp_path / "a.hpstw").chosen.opened()[0]
    np.testing.assert_array_equal(flow.velocity[:, :2], truth.velocity(truth.grid()))


def test_only_the_users_own_run_of_an_analysis_writes_a_file(home, tmp_path):
    (home / "plugins" / "log.py").write_text("""
from dataclasses import dataclass
from pathlib import Path
from hpst_desktop.plugin import *
@dataclass(frozen=True)
class Options:
    to: str | None = option(None, "A file.", names="output")
def run(flow, options):
    return Result({"wrote": bool(options.to and Path(options.to).write_text("text"))})
@hookimpl
def hpst_analyses(): return [Analysis("log", "Writes.", run, options=Options)]
""")
    host().sync(host().discover())
    entry = {
        "kind": "analysed",
        "parent": 0,
        "using": "log",
        "options": {"to": str(tmp_path / "out")},
        "only_step": None,
        "scales": {},
    }
    description = json.loads(FIRST_FORMAT)
    description["items"][2] = entry
    item = load_workspace(written(tmp_path / "a.hpstw", json.dumps(description))).chosen
    item.root.opened()
    job = Job("", pool := Pool(), "drop")
    assert not item.result(0, job)["wrote"]
    Analysed(item.parent, "log", item.options).run(0, job)
    pool.close()
    assert (tmp_path / "out").exists()
