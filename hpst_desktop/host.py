"""Keep the plugins' records, and call them so that one plugin's fault harms no other."""

import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from hpst_desktop.errors import HpstError, InputError, PluginError, unknown
from hpst_desktop.extensions.discovery import Found, find_plugins
from hpst_desktop.extensions.loading import list_records, load, located
from hpst_desktop.plugin.records import Function, Record, resolve

R = TypeVar("R", bound=Record)


class Host:
    """Its mappings are replaced and never changed, so that one thread may sync while others look records up."""

    def __init__(self) -> None:
        self.plugins: dict[str, list[Record]] = {}
        self.problems: dict[str, str] = {}
        self.found: list[Found] = []
        self.loaded: dict[str, Found] = {}  # the version in use, which after a bad edit is the last good one
        self.files: list[Path] = []  # named for this run
        self.load: Callable[[Found], list[Record]] = load
        self.pending: Callable[[], Sequence[Found]] | None = self.discover  # what `host()` has yet to sync to
        self._outcomes: dict[Found, list[Record] | str] = {}

    def discover(self) -> list[Found]:
        return find_plugins(self.files)

    def sync(self, found: Sequence[Found], *, retry: bool = False) -> None:
        """Have just these plugins. Only versions that are new are run, and with `retry` those that failed."""
        self.pending = None
        known = {plugin: x for plugin, x in self._outcomes.items() if not (retry and isinstance(x, str))}
        self._outcomes = {p: known[p] if p in known else self._outcome(p) for p in found if p.enabled}
        fresh = Host()
        for plugin, outcome in self._outcomes.items():
            try:
                if isinstance(outcome, str):
                    raise PluginError(outcome)
                fresh._add(plugin.name, outcome)
                fresh.loaded[plugin.name] = plugin
            except PluginError as error:
                fresh.problems[plugin.name] = str(error)
                with suppress(KeyError, PluginError):
                    fresh._add(plugin.name, self.plugins[plugin.name])
                    fresh.loaded[plugin.name] = self.loaded[plugin.name]
        registered = {name: records for name, records in self.plugins.items() if name not in self.loaded}
        self.plugins, self.loaded = fresh.plugins | registered, fresh.loaded
        self.problems, self.found = fresh.problems, list(found)

    def register(self, name: str, plugin: object) -> None:
        """Add all the records of an object that has hooks, or none. Worker processes do not see it."""
        if name in self.plugins:
            raise PluginError(f"there is already a plugin named '{name}'")
        self._add(name, list_records(plugin))

    def records(self, kind: type[R]) -> dict[str, R]:
        listed = (record for records in self.plugins.values() for record in records)
        return {record.name: record for record in listed if isinstance(record, kind)}

    def find(self, kind: type[R], name: str) -> R:
        records = self.records(kind)
        if name not in records:
            failed = f"; these plugins did not load: {', '.join(self.problems)} (see `hpst plugins`)"
            raise InputError(f"{unknown(kind.__name__.lower(), name, records)}{failed if self.problems else ''}")
        return records[name]

    def provider(self, kind: type[Record], name: str) -> Found | None:
        """The version of the plugin that a record comes from."""
        record, plugins = self.records(kind).get(name), self.plugins
        return next((found for key, found in self.loaded.items() if record in plugins.get(key, ())), None)

    def _outcome(self, plugin: Found) -> list[Record] | str:
        try:
            return self.load(plugin)
        except HpstError as error:
            return str(error)

    def _add(self, name: str, records: list[Record]) -> None:
        taken = {(type(record), record.name) for listed in self.plugins.values() for record in listed}
        for record in records:
            if (type(record), record.name) in taken:
                raise PluginError(f"the {type(record).__name__.lower()} name '{record.name}' is already taken")
            taken.add((type(record), record.name))
        self.plugins = {**self.plugins, name: records}


@cache
def idle_host() -> Host:
    """The host of this process as it is, which may not have loaded anything yet."""
    return Host()


def host() -> Host:
    """The plugins of this process."""
    current = idle_host()
    if current.pending:
        current.sync(current.pending())
    return current


def load_plugin(path: str | os.PathLike[str]) -> str:
    """Load a plugin file for this run, or load it again after an edit. Returns the plugin's name."""
    file, current = Path(path).expanduser().absolute(), idle_host()
    if not file.is_file() or not os.access(file, os.R_OK):
        raise InputError(f"{path}: no such plugin file")
    current.files = [*(other for other in current.files if other != file), file]
    current.sync(current.discover(), retry=True)
    name = next(plugin.name for plugin in current.found if plugin.place == str(file))
    if name in current.problems:
        raise PluginError(f"the plugin '{name}' did not load: {current.problems[name]}")
    return name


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
        raise PluginError(f"the {kind} '{record.name}' failed: {located(error)}") from error
