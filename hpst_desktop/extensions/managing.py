"""List plugins, switch them on and off, and start new ones."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from hpst_desktop.errors import InputError, unknown
from hpst_desktop.host import host
from hpst_desktop.plugin.records import Analysis
from hpst_desktop.settings import change_settings, load_settings, plugin_folder
from hpst_desktop.staging import staged


def plugin_rows() -> list[dict[str, str]]:
    """Each plugin that was found, with where it comes from and whether it works."""
    current, rows = host(), []
    for plugin in current.found:
        state = "on" if plugin.enabled else "off"
        if plugin.name in current.problems:
            state = "last good version" if plugin.name in current.loaded else "failed"
        rows.append({"plugin": plugin.name, "state": state, "origin": plugin.origin, "place": plugin.place})
    return rows


def switch_plugin(name: str, *, on: bool) -> None:
    """Remember the choice. It holds from the host's next sync."""
    off, names = set(load_settings().plugins_off), [plugin.name for plugin in host().discover()]
    if name not in {*names, *off}:
        raise unknown("plugin", name, names)
    change_settings(plugins_off=sorted(off - {name} if on else off | {name}))


def new_plugin(name: str, package_in: Path | None = None) -> Path:
    """Write a working analysis to the user's plugin folder, or as a package in another folder. Returns its module."""
    identifier = name.replace("-", "_")
    if not re.fullmatch(r"[a-z]([a-z0-9_-]{0,38}[a-z0-9])?", name) or keyword.iskeyword(identifier):
        raise InputError(f"a plugin's name is lower-case letters, digits, - and _, as in my-physics; not '{name}'")
    if name in host().records(Analysis) or name in {plugin.name for plugin in host().discover()}:
        raise InputError(f"the name '{name}' is already taken")
    if package_in is None:
        written = {"analysis": plugin_folder() / f"{name}.py"}
    elif find_spec(f"hpst_{identifier}"):
        raise InputError(f"the name '{name}' is already taken, by the installed module hpst_{identifier}")
    else:
        root = package_in.expanduser() / f"hpst-{name}"
        written = {
            "analysis": root / f"hpst_{identifier}.py",
            "project": root / "pyproject.toml",
            "test": root / "tests" / f"test_{identifier}.py",
        }
    for path in filter(Path.exists, written.values()):
        raise InputError(f"{path}: this file exists already")
    for template, path in written.items():
        text = (files("hpst_resources") / "template" / f"{template}.txt").read_text("utf-8")
        with staged(path) as temporary:
            temporary.write_text(Template(text).substitute(name=name, identifier=identifier), "utf-8")
    return written["analysis"]
