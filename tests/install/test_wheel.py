"""The wheel works by itself, in an environment that borrows this one's libraries but cannot see the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from test_requirements import PACKAGES, ROOT

WINDOW = """
import hpst_desktop
from hpst_desktop.qt.launch import start
application, window = start("wake", {})
window.bench.viewer.drawn.connect(window.close)
application.exec()
print(hpst_desktop.__file__, len(window.bench.viewer.frame.main.flow), window.windowIcon().pixmap(32).isNull(), sep="|")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "Strömung 流"
    folder.mkdir()
    return folder


@pytest.fixture(scope="module")
def wheel(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, folder):
    """Runs one of the new environment's programs, and returns what it printed."""
    venv.create(folder / "env", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder / "env", "platbase": folder / "env"})
    scripts = Path(paths["scripts"])
    pip = [sys.executable, "-m", "pip", "--python", folder / "env"]
    subprocess.run([*pip, "install", "--no-index", "--no-deps", "--no-compile", wheel], check=True)
    # Python does not follow the .pth files of a folder that is added so, and one of those leads to the checkout.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    if os.name != "nt":  # Qt must find its plugins under such a name too
        Path(paths["purelib"], "PyQt5").symlink_to(Path(sysconfig.get_path("purelib"), "PyQt5"))
    settings = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "NUMBA_CACHE_DIR")}
    settings |= {"PYTHONUTF8": "1", "LC_ALL": "C"}

    def run(program, *words):
        done = subprocess.run(
            [scripts / program, *words], cwd=folder, env=settings, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_it_holds_every_file_of_the_packages(wheel):
    files = {
        path.relative_to(package.parent).as_posix()
        for package in PACKAGES
        for path in package.rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files


def test_the_pipeline_runs_and_its_kernels_are_compiled_only_once(installed, folder):
    installed("hpst", "run", "--model", "knn", "-o", "résultat 一")
    assert "data:image/png" in (folder / "résultat 一" / "report.html").read_text("utf-8")
    kernels = {path: path.stat().st_mtime_ns for path in (folder / "env").rglob("*.nb[ic]")}
    assert json.loads(installed("hpst", "analyze", "wake", "--json"))["threshold"] > 0
    assert kernels and kernels == {path: path.stat().st_mtime_ns for path in (folder / "env").rglob("*.nb[ic]")}


def test_the_window_draws_a_sample_and_has_its_icon(installed, folder):
    module, samples, no_icon = installed("python", "-c", WINDOW).strip().split("|")
    assert (Path(module).is_relative_to(folder), samples, no_icon) == (True, "3024", "False")


def test_a_new_plugin_package_installs_and_appears(installed, folder):
    installed("hpst", "plugins", "new", "my-rate", "--package", ".")
    installed("python", "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "./hpst-my-rate")
    listed = json.loads(installed("hpst", "plugins", "--json"))
    assert {"plugin": "my-rate", "state": "on", "origin": "package", "place": "hpst_my_rate"} in listed["origins"]
    assert ("analysis", "my-rate") in [(row["kind"], row["name"]) for row in listed["plugins"]]
