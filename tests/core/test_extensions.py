"""Plugins from files: starting, loading, switching and checking them, and the examples."""

import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import hpst_desktop as hpst
from hpst_desktop.extensions.checking import check_plugin
from hpst_desktop.host import host, load_plugin
from hpst_desktop.settings import Settings, change_settings, load_settings
from hpst_desktop.worker import Worker

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAD = "import os\nimport numpy as np\nfrom hpst_desktop.plugin import *\n"


def analysis(body, name="mine"):
    return f"{HEAD}def run(flow): {body}\n@hookimpl\ndef hpst_analyses(): return [Analysis('{name}', 'Mine.', run)]"


def failures(result):
    return {row["check"]: row["detail"] for row in result["checks"] if row["outcome"] == "failed"}


def test_a_new_plugin_is_about_ten_lines_and_can_be_switched_off(cli, home):
    path = Path(cli("plugins", "new", "my-rate", "--json").json["wrote"])
    assert path == home / "plugins" / "my-rate.py"
    assert len([line for line in path.read_text().splitlines() if line]) <= 10
    assert cli("plugins", "new", "my-rate").refused("already taken")
    assert cli("plugins", "new", "../up").refused("lower-case")
    command = [sys.executable, "-m", "hpst_desktop", "analyze", "wake", "--using", "my-rate", "--json"]
    assert "my_rate" in subprocess.run(command, capture_output=True, text=True).stdout
    assert cli("plugins", "off", "my-rate").code == 0
    assert cli("plugins", "--json").json["origins"][-1]["state"] == "off"
    assert subprocess.run(command, capture_output=True).returncode == 2
    assert cli("plugins", "on", "my-rat").refused("did you mean 'my-rate'")


def test_a_new_package_passes_its_own_tests(cli, tmp_path):
    assert cli("plugins", "new", "my-rate", "--package", tmp_path).code == 0
    project = tomllib.loads((tmp_path / "hpst-my-rate" / "pyproject.toml").read_text())
    assert project["project"]["entry-points"] == {"hpst": {"my-rate": "hpst_my_rate"}}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:xvfb", "-p", "no:pytest-qt"]
    assert "2 passed" in subprocess.run(command, cwd=tmp_path / "hpst-my-rate", capture_output=True, text=True).stdout


def test_a_new_package_never_takes_the_place_of_an_installed_one(cli, tmp_path):
    assert cli("plugins", "new", "desktop", "--package", tmp_path).refused("hpst_desktop")
    assert not list(tmp_path.iterdir())


def test_a_file_is_loaded_for_one_run_and_its_fault_is_located(cli, tmp_path):
    (path := tmp_path / "physics.py").write_text("print('noise')\n" + analysis("return Result({'n': len(flow)})"))
    assert cli("--plugin", path, "analyze", "wake", "--using", "mine", "--json").json == {"n": 3024}
    path.write_text(HEAD + "\nimport no_such_module")
    assert cli("info", "wake", "--plugin", path).refused(f"{path}, line 5", "no_such_module")
    assert cli("info", "wake", "--plugin", tmp_path / "missing.py").refused("no such plugin file")


def test_a_worker_runs_the_last_good_version(tmp_path):
    path = tmp_path / "mine.py"
    with Worker() as worker:
        for number in (1, 2):  # of the same length, within the same second
            path.write_text(analysis(f"return Result({{'n': {number}}})"))
            load_plugin(path)
            assert worker.call(hpst.analyze, "wake", "mine")["n"] == number
        for text, message in ((analysis("return ("), "line 4"), (analysis("pass", "physics"), "already taken")):
            path.write_text(text)
            with pytest.raises(hpst.HpstError, match=message):
                load_plugin(path)
            assert hpst.analyze("wake", "mine")["n"] == worker.call(hpst.analyze, "wake", "mine")["n"] == 2


def test_a_plugin_that_ends_its_process_is_listed_and_can_be_switched_off(cli, home):
    (home / "plugins" / "fatal.py").write_text("import os; os._exit(5)")
    assert "exit code 5" in cli("plugins", "--json").json["notes"][0]
    assert cli("plugins", "off", "fatal").code == 0
    assert "notes" not in cli("plugins", "--json").json


@pytest.mark.parametrize(
    ("body", "check", "detail"),
    [
        ("return Result({'mean': flow.speed.mean()})", "leaves out invalid vectors", "mean NaN"),
        ("return Result(fields={'a': np.random.rand(len(flow))})", "is repeatable", "'a'"),
        ("return Result(fields={'a': flow.coordinates @ [1, 1]})", "runs on a volume", "line 4"),
        ("return Result({'n': 1}) if flow.location == 'points' else os._exit(9)", "runs on cell values", "exit code 9"),
    ],
)
def test_a_check_finds_its_fault_alone(body, check, detail, cli, tmp_path):
    (tmp_path / "mine.py").write_text(analysis(body))
    found = failures(result := check_plugin(load_plugin(tmp_path / "mine.py")))
    assert (list(found), result.exit_code) == ([check], 1)
    assert detail in found[check]


def test_faulty_models_and_readers_fail_their_checks(cli, tmp_path):
    (tmp_path / "mine.py").write_text(f"""{HEAD}
def restore(arrays): return lambda inputs: {{"velocity": inputs - inputs.mean(axis=0)}}
@hookimpl
def hpst_models(): return [Model("centred", "Centres its queries.", lambda training: {{}}, restore)]
@hookimpl
def hpst_readers(): return [Reader("any", "", lambda path: Flow.from_arrays([[0, 0]]), (".any"))]
""")
    outcome = cli("plugins", "check", tmp_path / "mine.py")
    assert outcome.code == 1
    assert all(
        x in outcome.out for x in ("depends on the other points", "no summary", "must be a tuple", "256 meaningless")
    )


def test_a_design_model_that_drifts_from_call_to_call_fails_its_checks(tmp_path):
    (tmp_path / "mine.py").write_text(f"""{HEAD}
from hpst_desktop.plugin import DesignModel
def restore(arrays):
    asked = []
    return lambda shape, parameters: asked.append(1) or np.full((len(shape.points), 3), len(asked))
@hookimpl
def hpst_design_models(): return [DesignModel("drifting", "Counts its calls.", lambda cases: {{}}, restore)]
""")
    found = failures(check_plugin(load_plugin(tmp_path / "mine.py")))
    assert list(found) == ["fits cases on one mesh", "fits cases on different meshes"]
    assert all("asked for before" in detail for detail in found.values())


def flo(path, vectors):
    path.write_bytes(b"PIEH" + np.array(vectors.shape[1::-1], "<i4").tobytes() + vectors.astype("<f4").tobytes())
    return path


@pytest.mark.parametrize("plugin", ["baselines", "samples", *(path.name for path in sorted(EXAMPLES.glob("*.py")))])
def test_examples_and_built_in_plugins_keep_the_contract(plugin, tmp_path):
    name = plugin if plugin in host().plugins else load_plugin(EXAMPLES / plugin)
    result = check_plugin(name, flo(tmp_path / "a.flo", np.ones((2, 3, 2))))
    assert not failures(result)
    assert result["passed"] >= 4


def test_the_example_analysis_integrates_a_gaussian_wake():
    load_plugin(EXAMPLES / "wake_profile.py")
    x, y = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 2, 5), np.linspace(-5, 5, 201)))
    flow = hpst.Flow.from_arrays(np.column_stack([x, y]), np.column_stack([2 - np.exp(-(y**2)), 0 * y]))
    result = hpst.analyze(flow, "wake-profile", free_stream=2)
    assert (result["deficit_max"], result["displacement"]) == pytest.approx((0.5, np.sqrt(np.pi) / 2), rel=2e-3)


def test_the_example_reader_masks_unknown_vectors_and_refuses_a_cut_file(cli, tmp_path):
    load_plugin(EXAMPLES / "flo_reader.py")
    vectors = np.arange(12.0).reshape(2, 3, 2)
    vectors[1, 0] = 1e10
    flow = hpst.read(path := flo(tmp_path / "a.flo", vectors), scale=0.5, pulse_delay=0.25)
    assert (flow.positions[5].tolist(), flow.velocity[5].tolist(), flow.valid.sum()) == ([1, 0.5, 0], [20, 22], 5)
    path.write_bytes(path.read_bytes()[:-8])
    assert cli("info", path).refused("3 x 2 vectors")


def test_the_example_model_interpolates_and_beats_plain_neighbours():
    load_plugin(EXAMPLES / "shepard_model.py")
    wake = hpst.read("wake")
    np.testing.assert_allclose(hpst.fit(wake, "shepard")(wake.positions), wake.velocity, atol=1e-6)
    assert hpst.compare(wake, ["shepard", "knn:k=8"])["best"] == "shepard"


@pytest.mark.skipif(sys.platform == "win32", reason="every account has a profile")
def test_an_account_with_no_home_works_and_runs_no_plugin_from_the_working_folder(cli, tmp_path, monkeypatch):
    (tmp_path / "~/.local/share/hpst-desktop/plugins").mkdir(parents=True)
    (tmp_path / "~/.local/share/hpst-desktop/plugins/stray.py").touch()
    monkeypatch.chdir(tmp_path)
    for name in ("HPST_HOME", "HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert {row["origin"] for row in cli("plugins", "--json").json["origins"]} == {"built in"}
    assert cli("plugins", "off", "prover").refused("settings.json")


def test_a_home_that_cannot_be_looked_into_has_no_plugins_and_refuses_settings(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HPST_HOME", str(tmp_path / ("x" * 300)))  # this stops root too, which permissions do not
    assert {row["origin"] for row in cli("plugins", "--json").json["origins"]} == {"built in"}
    assert cli("plugins", "off", "prover").refused("settings.json: cannot be written")


def test_settings_survive_damage_and_keep_what_a_later_release_wrote(home):
    (path := home / "settings.json").write_text("{ not json")
    assert load_settings() == Settings()
    path.write_text('{"format": 2, "theme": 5, "recent": {"a": {}, "b": 1}, "new": true}')
    change_settings(folder="b")
    assert load_settings() == Settings(recent={"a": {}}, folder="b")
    assert '"new": true' in path.read_text() and '"format": 2' in path.read_text()
