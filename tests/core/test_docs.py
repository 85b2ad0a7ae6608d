"""The manual's examples run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pyvista as pv

import hpst_desktop as hpst


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (Path(__file__).parents[2] / page).read_text("utf-8"), re.DOTALL)


def test_the_readmes_example_writes_a_close_prediction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("README.md")[0], {})
    prediction = hpst.read("prediction.vtu")
    assert prediction.fields["error"].mean() < 0.01
    assert np.abs(prediction.pressure - hpst.read("wake").pressure).mean() < 0.01


def test_the_plugin_example_gives_half_the_squared_vorticity(plugins):
    module = ModuleType("example")
    exec(blocks("docs/plugins.md")[0], vars(module))
    plugins.register("example", module)
    expected = hpst.analyze("wake")["vorticity"] ** 2 / 2
    np.testing.assert_allclose(hpst.analyze("wake", "enstrophy")["enstrophy"], expected, atol=1e-12)


def test_the_tutorials_commands_run_and_it_shows_the_plugin_as_it_is_written(home, tmp_path):
    for line in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
        subprocess.run([sys.executable, "-m", "hpst_desktop", *shlex.split(line)[1:]], cwd=tmp_path, check=True)
    assert (home / "plugins" / "shear.py").read_text() == blocks("docs/tutorial.md")[0]
    np.testing.assert_allclose(pv.read(tmp_path / "shear.vtu")["shear"], hpst.analyze("wake")["strain_rate"], rtol=1e-4)
    assert pv.read(tmp_path / "prediction.vtu")["error"].mean() < 0.01
