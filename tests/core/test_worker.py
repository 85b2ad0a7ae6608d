import os
import select
import subprocess
import time

import pytest

import hpst_desktop as hpst
from hpst_desktop.plugin import Reader, hookimpl
from hpst_desktop.worker import Crashed, Worker


def count_until_cancelled(progress):
    print("noise on stdout", flush=True)
    count = 0
    while not progress.cancelled:
        progress.report("Counting", count := count + 1)
        time.sleep(0.01)
    return count


def crash(*_):
    os.abort()


def hang(*_):
    time.sleep(1000)


def test_a_worker_reports_progress_and_keeps_its_result_when_cancelled():
    with Worker() as worker:
        assert worker.call(count_until_cancelled, listener=lambda update: update.done == 3 and worker.cancel()) >= 3
    assert not worker.alive


def test_errors_and_crashes_reach_the_caller():
    with Worker(quiet=True) as worker:
        with pytest.raises(hpst.InputError, match="no such file"):
            worker.call(hpst.read, "missing.vtu")
        with pytest.raises(Crashed):
            worker.call(crash)


@pytest.mark.parametrize("read", [crash, hang])
def test_a_reader_that_crashes_or_hangs_is_one_line_and_the_next_read_works(read, plugins, cli, tmp_path, monkeypatch):
    class Plugin:
        @hookimpl
        def hpst_readers(self):
            return [Reader("crashing", "Crashes.", read, (".crash",), isolated=True)]

    plugins.register("crashing", Plugin())
    (tmp_path / "a.crash").write_text("data")
    with monkeypatch.context() as patch:
        patch.setattr("hpst_desktop.isolation.PATIENCE_SECONDS", 1)
        assert cli("info", tmp_path / "a.crash").refused("a.crash", "damaged")
    assert len(hpst.read(hpst.write(hpst.read("wake"), tmp_path / "a.vtk"))) == 3024


def survey(series):
    first, last = series[0], series[-1]
    return first.mesh is last.mesh, last


def unpicklable(series):
    return series[0], lambda: None


def test_a_series_stays_in_the_parent_and_its_mesh_is_sent_once():
    wake, asked = hpst.read_series("wake"), []
    series = hpst.Series(wake.times, lambda step: asked.append(step) or wake[step])
    with Worker() as worker:
        with pytest.raises(hpst.HpstError, match="local object"):
            worker.call(unpicklable, series)
        shares_its_mesh, last = worker.call(survey, series)
        assert shares_its_mesh and (last.velocity == wake[-1].velocity).all()
        assert worker.call(hpst.read, series).mesh is wake[0].mesh
        with pytest.raises(hpst.HpstError, match="ZeroDivisionError"):
            worker.call(survey, hpst.Series([0], lambda step: 1 / 0))
    assert asked == [0, 0, 79, 79]


def start_a_helper(pipe):
    """A process that holds a named pipe open for as long as it lives."""
    with pipe.open("w") as held:
        subprocess.Popen(["sleep", "600"], stdout=held)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no process groups")
def test_what_a_plugin_started_ends_with_its_worker(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reading = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with Worker() as worker:
        worker.call(start_a_helper, pipe)
        assert not select.select([reading], [], [], 0)[0]
    assert select.select([reading], [], [], 60)[0]
    os.close(reading)
