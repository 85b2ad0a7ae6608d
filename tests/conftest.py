import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from hpst_desktop.cli.main import main
from hpst_desktop.host import host, idle_host

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        return self.code == 2 and not self.out and self.err.count("\n") == 1 and all(word in self.err for word in words)


def pytest_configure(config):
    """Before collection, so that no test ever sees the user's own settings or plugins."""
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    os.environ["HPST_HOME"] = folder.name


@pytest.fixture(autouse=True)
def _restored_host():
    before = dict(vars(host()))
    yield
    vars(idle_host()).update(before)


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    """An empty folder for this test's settings, plugins and sessions."""
    folder = tmp_path_factory.mktemp("home")
    (folder / "plugins").mkdir()
    monkeypatch.setenv("HPST_HOME", str(folder))
    return folder


@pytest.fixture
def cli(capfd):
    """Runs the command in this process."""

    def run(*words):
        capfd.readouterr()
        code = main([str(word) for word in words])
        return Outcome(code, *capfd.readouterr())

    return run


@pytest.fixture
def plugins():
    """The host, restored after the test."""
    return host()


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout, where there is any."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("the reference data is not here")
    return folder
