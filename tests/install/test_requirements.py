"""What is declared is what is imported, and all that gets installed is pinned."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = [ROOT / folder for folder in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]]


def applying(lines, extras=()):
    """The requirements that hold on this system, by name."""
    return {
        canonicalize_name(wanted.name): wanted
        for wanted in map(Requirement, lines)
        if not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras))
    }


def imported_modules():
    for path in (path for package in PACKAGES for path in package.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_declared_packages_are_those_that_are_imported():
    modules = set(imported_modules()) - sys.stdlib_module_names - {package.name for package in PACKAGES}
    providers = packages_distributions()
    imported = {canonicalize_name(providers.get(module, [module])[0]) for module in modules}
    extras = PROJECT["project"]["optional-dependencies"]
    declared = applying(PROJECT["project"]["dependencies"] + extras["dask"] + extras["davis"])
    assert imported | {"pyqt5", "dask"} == set(declared)  # qtpy's binding, and the command that starts a cluster


def test_every_package_that_gets_installed_has_a_pin_within_its_range():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = {name: next(iter(pin.specifier)).version for name, pin in applying(x for x in lines if x[0] != "#").items()}
    waiting, seen = list(map(Requirement, ["hpst-desktop[dev]", *PROJECT["build-system"]["requires"]])), set()
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        assert name == "hpst-desktop" or (name in pins and pins[name] in wanted.specifier), wanted
        if (key := (name, *sorted(wanted.extras))) not in seen:
            seen.add(key)
            waiting += applying(requires(name) or [], wanted.extras).values()
