import pytest
from job_tools import PLUGIN, Desk, write_frame

from hpst_desktop.host import load_plugin


@pytest.fixture
def desk(tmp_path):
    load_plugin(PLUGIN)
    desk = Desk(tmp_path / "desk")
    yield desk
    for process in desk.started:
        process.kill()
        process.communicate()


@pytest.fixture
def frames(tmp_path):
    """Four files, in each of which u is its number."""
    for number in (1, 2, 3, 10):
        write_frame(tmp_path / "frames" / f"f{number}.csv", number)
    return tmp_path / "frames"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
