"""The manual's examples run."""

import re
from pathlib import Path
from types import ModuleType

import numpy as np

import hpst_desktop as hpst


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / page).read_text("utf-8"), re.DOTALL)


def test_the_readmes_example_writes_a_close_prediction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(python_blocks("README.md")[0], {})
    prediction = hpst.read("prediction.vtu")
    assert prediction.fields["error"].mean() < 0.01
    assert np.abs(prediction.pressure - hpst.read("wake").pressure).mean() < 0.01


def test_the_plugin_example_gives_half_the_squared_vorticity(plugins):
    module = ModuleType("example")
    exec(python_blocks("docs/plugins.md")[0], vars(module))
    plugins.register("example", module)
    expected = hpst.analyze("wake")["vorticity"] ** 2 / 2
    np.testing.assert_allclose(hpst.analyze("wake", "enstrophy")["enstrophy"], expected, atol=1e-12)
