import sys
from pathlib import Path

import numpy as np
import pytest
import pyvista as pv

import hpst_desktop as hpst
import truth
from hpst_desktop.host import host

EXAMPLES = Path(__file__).parents[2] / "examples"


def saved(user, path, text):
    """Write a plugin, and wait for the window to have seen that version."""
    path.write_text(text)
    user.until(lambda: any(plugin.source == text.encode() for plugin in host().found))
    user.wait()


def test_a_new_plugin_is_run_edited_and_exported(user, home, tmp_path):
    user.drop(hpst.write(hpst.Flow.from_arrays(truth.grid(), truth.velocity(truth.grid())), tmp_path / "a.csv"))
    user.menu("New plugin", "shear")
    manager, path = user.window.manage_plugins(), home / "plugins" / "shear.py"
    assert manager.table.rows()[-1] == ["shear", "on", "folder", str(path)]
    user.click(manager.check)
    assert "runs on a volume\npassed" in manager.details.text.toPlainText()
    manager.close()

    user.analyse("shear")
    rate, good = np.sqrt(2 * (4 + 4 + 1 + 1)), path.read_text()
    assert user.value(1, 0.5) == pytest.approx(rate, rel=1e-3)
    saved(user, path, tenfold := good.replace("** 0.5", "** 0.5 * 10"))
    assert user.value(1, 0.5) == pytest.approx(10 * rate, rel=1e-3)

    saved(user, path, good.replace("def run(flow):", "def run(flow)"))
    assert f"{path}, line 4: SyntaxError" in user.problem
    user.analyse("shear")  # the last good version
    user.menu("Export data", tmp_path / "out")
    np.testing.assert_allclose(pv.read(tmp_path / "out.vtu")["shear"], 10 * rate, rtol=1e-5)

    saved(user, path, good.replace("/ 2", "/ missing"))
    assert f"{path}, line 6: NameError" in user.problem
    assert user.value(1, 0.5) == pytest.approx(10 * rate, rel=1e-3)
    saved(user, path, tenfold)
    assert not user.problem

    manager = user.window.manage_plugins()
    user.pick(manager.table, "shear", tick=True)
    assert manager.table.rows()[-1][1] == "off"
    assert user.desk.analysis.chooser.findText("shear") < 0


def test_plugins_that_exit_or_crash_harm_nothing_else(home, start):
    faults = {"exits": "os._exit(3)", "short": "return Result(fields={'a': flow.speed[:3]})", "raises": "1 / 0"}
    head = "import os\nfrom hpst_desktop.plugin import *\n"
    for name, fault in faults.items():
        hook = f"@hookimpl\ndef hpst_analyses(): return [Analysis('{name}', '<b>bold', run)]"
        (home / "plugins" / f"{name}.py").write_text(f"{head}def run(flow): {fault}\n{hook}")
    (home / "plugins" / "fatal.py").write_text("import os; os._exit(7)")
    user = start()
    assert "'fatal' did not load" in user.problem and "exit code 7" in user.problem
    user.click(user.window.start_page.buttons["wake"])
    for name, message in {
        "exits": "exit code 3",
        "short": "wrong field",
        "raises": "line 3: ZeroDivisionError",
    }.items():
        user.analyse(name)
        assert message in user.desk.analysis.banner.text
    user.analyse("physics")
    assert user.entries == ["wake", "physics"]
    assert not [name for name in sys.modules if name.startswith("hpst_plugin_")]


def test_a_strangers_reader_sample_writer_and_tool_work_from_the_window(home, start, tmp_path):
    (home / "plugins" / "flo.py").write_text((EXAMPLES / "flo_reader.py").read_text())
    (home / "plugins" / "others.py").write_text("""
from dataclasses import dataclass
from typing import Literal
from hpst_desktop.plugin import *

@dataclass(frozen=True)
class Options:
    words: tuple[str, ...] = option((), "Words.", repeated=True)
    case: Literal["upper", "title"] = option("upper", "How.")

def still(): return Flow.from_arrays([[0, 0], [1, 0], [0, 1], [1, 1]], [[7, 0]] * 4)
def shout(options): return Result(notes=[getattr(word, options.case)() for word in options.words])

@hookimpl
def hpst_samples(): return [Sample("still", "One speed.", still)]
@hookimpl
def hpst_writers(): return [Writer("count", "The count", lambda flow, path: path.write_text(str(len(flow))), (".count",))]
@hookimpl
def hpst_tools(): return [Tool("shout", "Shouts.", shout, options=Options)]
""")
    (tmp_path / "a.flo").write_bytes(
        b"PIEH" + np.array([3, 2], "<i4").tobytes() + np.tile([3, 4], 6).astype("<f4").tobytes()
    )
    user = start()
    user.click(user.window.start_page.buttons["still"])
    assert user.value(0.5, 0.5) == 7
    user.drop(tmp_path / "a.flo")
    assert user.value(1, 0.5) == 5
    user.menu("Export data", tmp_path / "a.count")
    assert (tmp_path / "a.count").read_text() == "6"
    user.reveal(tools := user.desk.tools)
    tools.form.editors["words"].setPlainText("<i>a, b\nc")
    user.choose(tools.form.editors["case"], "title")
    user.click(tools.run)
    assert tools.result.text.toPlainText().split("\n") == ["<I>A, B", "C"]


def test_nothing_is_loaded_from_a_data_folder(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("plugin.py", "numpy.py", "sitecustomize.py", "hpst_physics.py"):
        (tmp_path / name).write_text("open('ran', 'w')")
    hpst.write(hpst.read("wake"), tmp_path / "a.vtu")
    user = start(own_workers=True)
    user.drop(tmp_path, tmp_path / "plugin.py")
    user.show("vorticity")
    assert user.value(0.2, 0.6) < -1
    assert not (tmp_path / "ran").exists()
