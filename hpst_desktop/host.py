"""Find plugins, keep their records, and call them so that one plugin's fault harms no other."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

import pluggy

from hpst_desktop.errors import HpstError, PluginError, one_line, unknown
from hpst_desktop.options import describe
from hpst_desktop.plugin import hooks
from hpst_desktop.plugin.records import Analysis, Function, Model, Reader, Record, Sample, Tool, Writer, resolve

R = TypeVar("R", bound=Record)

HOOKS: dict[str, type[Record]] = {
    "hpst_readers": Reader,
    "hpst_samples": Sample,
    "hpst_analyses": Analysis,
    "hpst_models": Model,
    "hpst_writers": Writer,
    "hpst_tools": Tool,
}


class Host:
    def __init__(self) -> None:
        self.plugins: dict[str, list[Record]] = {}
        self.problems: dict[str, str] = {}

    def load_installed(self) -> None:
        """Register the `hpst` entry points. Ours go first, so that nothing else takes over their names."""
        found = entry_points(group="hpst")
        for entry in sorted(found, key=lambda entry: (getattr(entry.dist, "name", "") != "hpst-desktop", entry.name)):
            try:
                self.register(entry.name, entry.load())
            except (Exception, SystemExit) as error:
                self.problems[entry.name] = one_line(error)

    def register(self, name: str, plugin: object) -> None:
        """Add all of a plugin's records, or none."""
        if name in self.plugins:
            raise PluginError(f"there is already a plugin named '{name}'")
        # A manager to itself, because in a shared hook call one plugin's error loses every plugin's results.
        manager = pluggy.PluginManager("hpst")
        manager.add_hookspecs(hooks)
        manager.register(plugin, name)
        manager.check_pending()
        records = []
        for hook, kind in HOOKS.items():
            for record in (record for listed in getattr(manager.hook, hook)() for record in listed):
                if not isinstance(record, kind):
                    raise PluginError(f"{hook} must list {kind.__name__} records, not {type(record).__name__}")
                if record.name in self.records(kind):
                    raise PluginError(f"the {kind.__name__.lower()} name '{record.name}' is already taken")
                describe(record.options)
                records.append(record)
        self.plugins[name] = records

    def records(self, kind: type[R]) -> dict[str, R]:
        listed = (record for records in self.plugins.values() for record in records)
        return {record.name: record for record in listed if isinstance(record, kind)}

    def find(self, kind: type[R], name: str) -> R:
        records = self.records(kind)
        if name not in records:
            raise unknown(kind.__name__.lower(), name, records)
        return records[name]


@cache
def host() -> Host:
    """The plugins of this process."""
    installed = Host()
    installed.load_installed()
    return installed


def call(function: Function, *arguments: Any, **offered: Any) -> Any:
    """Call a record's function with the arguments, and with those of `offered` that it has parameters for."""
    resolved = resolve(function)
    wanted = inspect.signature(resolved).parameters
    return resolved(*arguments, **{name: value for name, value in offered.items() if name in wanted})


@contextmanager
def blaming(record: Record) -> Iterator[None]:
    """Turn whatever a plugin raises into one line that names it."""
    try:
        yield
    except HpstError:
        raise
    except (Exception, SystemExit) as error:
        kind = type(record).__name__.lower()
        raise PluginError(f"the {kind} '{record.name}' failed: {one_line(error)}") from error
