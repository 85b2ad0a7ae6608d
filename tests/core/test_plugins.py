import subprocess
import sys
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Literal

import numpy as np
import pytest

import hpst_desktop as hpst
from hpst_desktop.options import build
from hpst_desktop.plugin import Analysis, Model, Result, hookimpl, option


@dataclass(frozen=True)
class Options:
    factor: float = option(0.5, "A factor.", above=0, maximum=10)
    count: int = option(1, "A count.", minimum=1)
    mode: Literal["a", "b"] = option("a", "A choice.")
    levels: tuple[float, ...] = option((), "Levels.")
    loud: bool = option(True, "A switch.")


def plugin(*records, hook="hpst_analyses"):
    return SimpleNamespace(**{hook: hookimpl(lambda: records)})


def energy(flow, options):
    print("a plugin may print")
    return Result(
        {"factor": options.factor, "loud": options.loud, "none": np.nan}, {"energy": options.factor * flow.speed**2}
    )


def test_a_strangers_analysis_gets_flags_json_and_export(plugins, cli, tmp_path):
    plugins.register("mine", plugin(Analysis("energy", "100% kinetic.", energy, options=Options)))
    output = tmp_path / "a.csv"
    numbers = cli("analyze", "wake", "--using", "energy", "--factor", "2", "--no-loud", "--json", "-o", output).json
    assert (numbers["factor"], numbers["loud"], numbers["none"]) == (2, False, None)
    np.testing.assert_allclose(hpst.read(output).fields["energy"], 2 * hpst.read("wake").speed ** 2)


def test_a_strangers_model_is_scored_and_saved_like_ours(plugins, tmp_path):
    def restore(arrays):
        return lambda inputs: {"velocity": np.tile(arrays["median"], (len(inputs), 1))}

    model = Model("median", "The median.", lambda training: {"median": np.median(training.velocity, axis=0)}, restore)
    plugins.register("mine", plugin(model, hook="hpst_models"))
    assert hpst.compare("wake", ["median", "knn"])["best"] == "knn"
    saved = hpst.load_model(hpst.fit(hpst.read("wake"), "median").save(tmp_path / "m.hpst"))
    np.testing.assert_allclose(saved([[3, 0]])[0], np.median(hpst.read("wake").velocity, axis=0), rtol=1e-6)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda flow: 1 / 0, "'bad' failed: ZeroDivisionError"),
        (lambda flow: sys.exit(1), "'bad' failed: SystemExit"),
        (lambda flow: {"a": 1}, "must return a Result"),
        (lambda flow: Result(fields={"a": np.zeros(3)}), "wrong field"),
        ("no_such_module:run", "'no_such_module' is needed"),
    ],
)
def test_a_failing_analysis_is_one_line(run, message, plugins, cli):
    plugins.register("mine", plugin(Analysis("bad", "Fails.", run)))
    assert cli("analyze", "wake", "--using", "bad").refused(message)


def test_plugins_that_cannot_load_harm_no_other(tmp_path):
    sources = {
        "crashing": "raise SystemExit(4)",
        "misspelt": "from hpst_desktop.plugin import hookimpl\n@hookimpl\ndef hpst_analysis(): return []",
        "usurping": "from hpst_desktop.plugin import *\n@hookimpl\ndef hpst_analyses(): return [Analysis('physics', '', print)]",
    }
    (info := tmp_path / "stranger-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: stranger\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hpst]\n" + "".join(f"{name} = {name}\n" for name in sources))
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    output = python("from hpst_desktop.cli.main import main; main(['plugins']); main(['analyze', 'wake'])", tmp_path)
    assert all(f"'{name}' did not load" in output for name in sources)
    assert "speed_mean" in output


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"factor": 0}, "--factor must be above 0"),
        ({"factor": "nan"}, "finite"),
        ({"count": 1.5}, "whole number"),
        ({"mode": "c"}, "one of a, b"),
        ({"levels": "1,x"}, "not 'x'"),
        ({"facter": 1}, "did you mean 'factor'"),
    ],
)
def test_options_are_checked(values, message):
    with pytest.raises(hpst.InputError, match=message):
        build(Options, values)


def test_text_and_values_give_the_same_options():
    assert build(Options, {"factor": "5e-4", "levels": "1, 2", "loud": "no"}) == Options(
        5e-4, levels=(1, 2), loud=False
    )


def python(code, folder=None):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_listing_and_proving_import_nothing_heavy():
    code = """
import contextlib, sys
from hpst_desktop.cli.main import main
for words in (["--help"], ["fit", "--help"], ["plugins"], ["prove"]):
    with contextlib.suppress(SystemExit):
        assert main(words) == 0
print("heavy:", {"torch", "vtkmodules", "qtpy", "scipy", "polars", "matplotlib"} & set(sys.modules))
"""
    assert python(code).endswith("heavy: set()\n")


def test_tables_fit_and_predict_with_no_vtk_or_qt(tmp_path):
    code = """
import sys
sys.modules.update(dict.fromkeys(["vtkmodules", "vtk", "pyvista", "meshio", "qtpy", "PyQt5", "matplotlib", "h5py"]))
from hpst_desktop.cli.main import main
assert main(["convert", "vortex-street:points=200", "-o", "a.csv"]) == 0
assert main(["analyze", "a.csv"]) == 0
assert main(["fit", "a.csv", "--centres", "20", "--steps", "2", "-o", "m.hpst"]) == 0
assert main(["predict", "m.hpst", "--at", "a.csv", "-o", "b.csv"]) == 0
assert main(["predict", "m.hpst", "--at", "a.csv", "-o", "b.vtu"]) == 2
"""
    python(code, tmp_path)
    assert len(hpst.read(tmp_path / "b.csv")) == 200
