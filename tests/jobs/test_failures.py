"""Crashes, hangs, Ctrl-C and kills."""

import json
import signal
import subprocess
import sys

import psutil
import pytest
from job_tools import HPST, column, gone, until

import hpst_desktop as hpst
from hpst_desktop.jobs import batch, threads


def test_a_crash_costs_one_task_and_is_tried_once_more(desk, frames, out):
    before = set(psutil.Process().children())
    desk.order("crash once f1")
    desk.order("crash f3")
    result = batch("analyze", frames, out, using="probe", desk=str(desk), workers=2)
    assert desk.take() == ["f1", "f1", "f10", "f2", "f3", "f3"]
    assert column(out / "summary.csv", "mean") == ["1.0", "2.0", "", "10.0"]
    assert "crashed" in result["failures"][0]["error"]
    assert set(psutil.Process().children()) <= before


def test_a_crash_while_writing_leaves_no_part_of_a_file(desk, frames, out, monkeypatch):
    monkeypatch.setenv("PROBE_DESK", str(desk))
    desk.order("crash once writing f1")
    assert batch("convert", frames / "f1.csv", out, to="probe")["done"] == 1
    assert {path.name for path in out.rglob("*")} == {".hpst-job", "record.sqlite", "f1.probe", "summary.csv"}


def test_a_task_that_hangs_is_ended_at_the_time_limit(desk, frames, out):
    desk.order("hold f1")
    result = batch("analyze", frames / "f1.csv", out, using="probe", desk=str(desk), time_limit=0.3)
    assert "time limit of 0.3 s" in result["failures"][0]["error"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_batch_leaves_no_child_and_goes_on_where_it_was(desk, frames, out, how):
    desk.order("hold f3")
    running = desk.launch("batch", "analyze", frames, "--using", "probe", "--to", "csv", "-o", out, "--workers", 1)
    worker, _ = desk.wait_for("f3")
    until(lambda: running.stderr.readline() == "Analysing: 2/4\n")
    with pytest.raises(hpst.InputError, match="another run is using this folder"):
        batch("convert", frames, out, to="csv")

    running.send_signal(how)
    printed = running.communicate()[0]
    until(lambda: gone(worker))
    if how == signal.SIGINT:
        assert running.returncode == 130 and json.loads(printed)["pending"] == 2
        assert column(out / "summary.csv", "status") == ["done", "done", "pending", "pending"]
    desk.lift("hold f3")
    desk.take()
    assert batch("analyze", frames, out, using="probe", desk=str(desk), to="csv", workers=1)["skipped"] == 2
    assert desk.take() == ["f10", "f3"]


def test_workers_keep_to_their_threads_whatever_the_libraries_would_take(desk, frames, out, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS"):
        monkeypatch.setenv(name, "4")
    monkeypatch.setattr(threads, "usable_cores", lambda: 2)
    batch("analyze", [frames / "f1.csv", frames / "f2.csv"], out, using="threads", workers=2)
    assert column(out / "summary.csv", "most") == ["1", "1"]


def test_the_cores_are_shared_within_what_the_user_allows(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 16)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert [threads.share_of_cores(workers) for workers in (1, 3, 16, 40)] == [16, 5, 1, 1]
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert threads.share_of_cores(1) == 2


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", *HPST[1:], "tune", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "--vary" in shown.stdout and "hpst_desktop.jobs" in imported
    assert not imported & {"optuna", "dask", "distributed", "torch", "vtkmodules"}
