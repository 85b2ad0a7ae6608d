"""Run a plugin's code, and list its records."""

import pkgutil
import re
import sys
import traceback
from types import ModuleType

import pluggy

from hpst_desktop.errors import PluginError, one_line
from hpst_desktop.extensions.discovery import Found
from hpst_desktop.options import describe
from hpst_desktop.plugin import hooks
from hpst_desktop.plugin.records import Analysis, DesignModel, Model, Reader, Record, Sample, Tool, Writer

FILE_MODULES = "hpst_plugin_"  # the start of the module name that a plugin file gets

HOOKS: dict[str, type[Record]] = {
    "hpst_readers": Reader,
    "hpst_samples": Sample,
    "hpst_analyses": Analysis,
    "hpst_models": Model,
    "hpst_design_models": DesignModel,
    "hpst_writers": Writer,
    "hpst_tools": Tool,
}


def load(plugin: Found) -> list[Record]:
    """The plugin's records, or a PluginError with the file and line of its fault."""
    module = plugin.place if plugin.source is None else FILE_MODULES + re.sub(r"\W", "_", plugin.name)
    earlier = sys.modules.get(module)
    try:
        return list_records(pkgutil.resolve_name(module) if plugin.source is None else _executed(plugin, module))
    except (Exception, SystemExit) as error:
        if earlier:
            sys.modules[module] = earlier
        raise PluginError(located(error, re.split(r"[.:]", module)[0])) from error


def list_records(plugin: object) -> list[Record]:
    # A manager to itself, because in a shared hook call one plugin's error loses every plugin's results.
    manager = pluggy.PluginManager("hpst")
    manager.add_hookspecs(hooks)
    manager.register(plugin, "plugin")
    manager.check_pending()
    if not manager.get_hookcallers(plugin):
        raise PluginError(f"it has no function marked @hookimpl; the hooks are {', '.join(HOOKS)}")
    records = []
    for hook, kind in HOOKS.items():
        for record in (record for listed in getattr(manager.hook, hook)() for record in listed):
            if not isinstance(record, kind):
                raise PluginError(f"{hook} must list {kind.__name__} records, not {type(record).__name__}")
            describe(record.options)
            records.append(record)
    return records


def located(error: BaseException, modules: str = FILE_MODULES) -> str:
    """The error, after the last line that it passed in a module whose name starts so."""
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    places = [
        f"{frame.f_code.co_filename}, line {line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(modules)
    ]
    return "".join(places[-1:]) + one_line(error)


def _executed(plugin: Found, name: str) -> ModuleType:
    """Compiled from the text, since importlib takes stale bytecode after a quick edit of the same length."""
    assert plugin.source is not None
    module = sys.modules[name] = ModuleType(name)  # dataclasses look their module up while it runs
    module.__file__ = plugin.place
    exec(compile(plugin.source, plugin.place, "exec", dont_inherit=True), vars(module))
    return module
