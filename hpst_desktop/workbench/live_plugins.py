"""Keep the host in step with the plugin files while the window is open."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hpst_desktop.extensions.managing import new_plugin, switch_plugin
from hpst_desktop.extensions.stand_ins import keep_strangers_apart
from hpst_desktop.host import host
from hpst_desktop.plugin.result import Result
from hpst_desktop.settings import kept_files, plugin_folder
from hpst_desktop.workbench.events import Event
from hpst_desktop.workbench.jobs import Job, Jobs, Lane
from hpst_desktop.workbench.scripts import Script

_PATIENCE_SECONDS = 10


class LivePlugins:
    def __init__(self, jobs: Jobs, record: Callable[[Script], None]) -> None:
        keep_strangers_apart()
        self._jobs, self._record = jobs, record
        self.changed, self.broken, self.reloaded = Event(), Event(), Event()
        self._lane, self._turn, self._scanned = Lane(jobs), threading.Lock(), threading.Event()
        self._stamps: dict[Path, tuple[int, int]] | None = None
        self._seen = list(host().found)

    def poll(self) -> None:
        """Polled and not watched, since editors save by replacing a file, which ends a watch on it."""
        stamps = {}
        for path in (*kept_files(plugin_folder(), ".py"), *host().files):
            with suppress(OSError):
                stamps[path] = (status := path.stat()).st_mtime_ns, status.st_size
        if stamps != self._stamps:
            self._stamps = stamps
            self.reload(retry=False)

    def reload(self, *, retry: bool = True) -> None:
        def sync(_: Job) -> None:
            with self._turn:
                host().sync(host().discover(), retry=retry)
                self._scanned.set()

        self._lane.submit("Loading plugins", sync, lambda _: self._announce())

    def switch(self, name: str, *, on: bool) -> None:
        switch_plugin(name, on=on)
        host().files = [path for path in host().files if on or path.stem != name]
        self._record(Script(f"Switch {name} {'on' if on else 'off'}").switch_plugin(name, on=on))
        self.reload()

    def new(self, name: str) -> None:
        new_plugin(name)
        self._record(Script(f"Start the plugin {name}").new_plugin(name))
        self.poll()

    def check(self, name: str, then: Callable[[Result], None], failed: Callable[[Exception], None]) -> None:
        from hpst_desktop.extensions.checking import check_plugin  # not needed for the first picture

        self._record(Script(f"Check {name}").check_plugin(name))
        self._jobs.start(f"Checking {name}", lambda job: check_plugin(name, progress=job), then, failed)

    def wait(self) -> None:
        """Block until the first scan is done, since one of the plugins may be the reader that is needed."""
        self._scanned.wait(_PATIENCE_SECONDS)

    def _announce(self) -> None:
        current = host()
        fresh, self._seen = [x for x in current.found if x.enabled and x not in self._seen], list(current.found)
        for name in (plugin.name for plugin in fresh if plugin.name not in current.problems):
            self.reloaded.emit(name)
        for name in (plugin.name for plugin in fresh if plugin.name in current.problems):
            kept = " Its last good version is still in use." if name in current.loaded else ""
            self.broken.emit(f"The plugin '{name}' did not load: {current.problems[name].rstrip('.')}.{kept}")
        self.changed.emit()
