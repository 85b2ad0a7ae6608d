"""Offer a stranger's plugin without running it here.

Its code may import torch, hang or crash. So a worker loads it, and this process keeps records that look like its
own and whose functions run in a worker.
"""

import dataclasses
import threading
from dataclasses import asdict, dataclass, fields, make_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.errors import PluginError
from hpst_desktop.extensions.discovery import Found
from hpst_desktop.extensions.loading import load
from hpst_desktop.host import blaming, call, host, idle_host
from hpst_desktop.isolation import open_isolated
from hpst_desktop.options import Option, build, describe
from hpst_desktop.plugin.records import FUNCTIONS, Reader, Record, Sample
from hpst_desktop.worker import Crashed, KeptWorker, Worker

LOADING_SECONDS = 60.0

_running = KeptWorker()


def keep_strangers_apart() -> None:
    """From now on, this process runs only the built-in plugins. The others appear with the next sync."""
    current = idle_host()
    found = current.pending() if current.pending else current.found
    current.files = list(dict.fromkeys([*current.files, *(Path(x.place) for x in found if x.origin == "file")]))
    if current.load is not _load_apart:
        current.load = _load_apart
        current.sync([plugin for plugin in found if plugin.origin == "built in"])


def _load_apart(plugin: Found) -> list[Record]:
    if plugin.origin == "built in":
        return load(plugin)
    with Worker() as worker:
        patience = threading.Timer(LOADING_SECONDS, worker.kill)
        patience.daemon = True
        patience.start()
        try:
            return [_stand_in(*described) for described in worker.call(_describe, plugin)]
        except Crashed as error:
            fault = f"took over {LOADING_SECONDS:g} s" if patience.finished.is_set() else f"failed: {error}"
            raise PluginError(f"{plugin.place}: loading it {fault}") from error
        finally:
            patience.cancel()


def _describe(plugin: Found) -> list[tuple[Record, list[Option]]]:
    described = []
    for record in load(plugin):
        names = [field.name for field in fields(record) if field.name in FUNCTIONS and getattr(record, field.name)]
        functions: dict[str, Any] = {name: _Elsewhere(type(record), record.name, name) for name in names}
        described.append((replace(record, options=object, **functions), list(describe(record.options).values())))
    return described


def _stand_in(record: Record, options: list[Option]) -> Record:
    record = replace(record, options=make_dataclass("Options", list(map(_declared, options)), frozen=True))
    if isinstance(record, Sample):
        return replace(record, make=partial(_open_sample, record.name))
    return replace(record, isolated=True) if isinstance(record, Reader) else record


def _declared(option: Option) -> tuple[str, Any, Any]:
    details = asdict(option)
    name, kind, default, choices, many = map(details.pop, ("name", "kind", "default", "choices", "many"))
    hint: Any = Literal[choices] if choices else kind
    return name, tuple[hint, ...] if many else hint, dataclasses.field(default=default, metadata=details)


@dataclass(frozen=True)
class _Elsewhere:
    """A record's function, by name. Where the host has only the stand-in, a worker is asked."""

    kind: type[Record]
    name: str
    function: str

    def __call__(self, *arguments: Any, options: ReadOptions | None = None) -> Any:
        record = host().find(self.kind, self.name)
        if not isinstance(function := getattr(record, self.function), _Elsewhere):
            with blaming(record):
                return call(function, *arguments, options=options)
        with _running.turn() as worker:
            return worker.call(self, *arguments)


def _open_sample(name: str, options: Any) -> Any:
    return open_isolated(partial(_make_sample, name, asdict(options)), Path(name), ReadOptions())


def _make_sample(name: str, values: dict[str, Any], _: Path) -> Any:
    sample = host().find(Sample, name)
    with blaming(sample):
        return call(sample.make, options=build(sample.options, values))
