"""The same jobs on a real Dask scheduler and workers, which these tests start on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest
from job_tools import gone, rows, until

from hpst_desktop.jobs import batch, tune

dask = pytest.importorskip("dask")
pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder):
        self.file, self._folder, self.processes = folder / "scheduler.json", folder, []
        self.scheduler = self._start("dask_scheduler", "--port", "0")
        until(lambda: self.file.exists() and self.file.read_text().rstrip().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]

    def add_worker(self):
        return self._start("dask_worker", "--nthreads", "1", "--no-nanny", "--local-directory", self._folder)

    def _start(self, module, *words):
        """With a home of its own, so that a plugin can reach it only with the job."""
        place = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.{module}", *place, "--scheduler-file", self.file, *words]
        environment = os.environ | {"HPST_HOME": str(self._folder)}
        self.processes.append(subprocess.Popen(command, cwd=self._folder, env=environment))
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path_factory):
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


def kill_its_worker(desk, task):
    child, worker = desk.wait_for(task)
    os.kill(worker, signal.SIGKILL)
    until(lambda: gone(child))
    desk.lift(f"hold {task}")


def test_jobs_give_the_local_results_though_a_worker_is_killed_in_each(cluster, desk, frames, tmp_path, out):
    (frames / "f5.csv").write_text("damaged")
    local = tmp_path / "local"
    batch("analyze", frames, local, using="probe", to="csv", workers=1)
    tune("vortex-street:points=300", "offset", vary="offset=3,0,2", output=local, workers=1)
    for _ in range(3):
        cluster.add_worker()

    desk.order("hold f2")
    words = ["batch", "analyze", frames, "--using", "probe", "--to", "csv"]
    running = desk.launch(*words, "-o", out, "--scheduler", cluster.address)
    kill_its_worker(desk, "f2")
    assert json.loads(running.communicate()[0])["done"] == 4 and desk.take().count("f2") == 2
    assert rows(out / "summary.csv") == rows(local / "summary.csv")
    assert (out / "f2.csv").read_bytes() == (local / "f2.csv").read_bytes()

    desk.order("hold 0")
    words = ["tune", "vortex-street:points=300", "--model", "offset", "--vary", "offset=3,0,2"]
    running = desk.launch(*words, "-o", out, "--scheduler", cluster.file)
    kill_its_worker(desk, "0")
    assert json.loads(running.communicate()[0])["failed"] == 0
    assert rows(out / "trials.csv") == rows(local / "trials.csv") and (out / "best.hpst").exists()


def test_a_stopped_command_frees_the_cluster_and_a_lost_scheduler_is_one_line(cluster, desk, frames, out):
    desk.order("hold f2")
    words = ["batch", "analyze", frames, "--using", "probe", "-o", out, "--scheduler", cluster.address]
    running = desk.launch(*words)
    until(lambda: "Waiting for the cluster" in running.stderr.readline())
    worker = cluster.add_worker()
    child, _ = desk.wait_for("f2")
    running.kill()
    until(lambda: gone(child))
    assert worker.poll() is None

    desk.take()
    running = desk.launch(*words)
    child, _ = desk.wait_for("f2")
    running.send_signal(signal.SIGINT)
    assert "Traceback" not in running.communicate()[1] and running.returncode == 130
    until(lambda: gone(child))

    desk.take()
    running = desk.launch(*words)
    desk.wait_for("f2")
    cluster.scheduler.kill()
    said = running.communicate()[1]
    assert running.returncode == 2 and "scheduler was lost" in said and "Traceback" not in said


def test_a_scheduler_that_is_not_there_is_one_line(cli, frames, out):
    with socket.socket() as unheard, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        for scheduler, said in ((address, "no Dask scheduler answers"), (out / "s.json", "no such scheduler file")):
            outcome = cli("batch", "analyze", frames, "-o", out, "--scheduler", scheduler)
            assert outcome.code == 2 and said in outcome.err.splitlines()[-1]
