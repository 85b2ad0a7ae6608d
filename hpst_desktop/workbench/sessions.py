"""Save and reopen workspaces, and keep every session's results without being asked."""

import os
import shutil
import time
from pathlib import Path

from hpst_desktop.settings import home, kept_files
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.items import Opened
from hpst_desktop.workbench.jobs import Job, Lane
from hpst_desktop.workbench.recent import remember
from hpst_desktop.workbench.workspace import SUFFIX, Workspace, load_workspace, save_workspace

_KEPT_SESSIONS = 20


def autosaved() -> list[Path]:
    """The newest first."""
    return kept_files(home() / "sessions", SUFFIX)[::-1]


class Session:
    def __init__(self, bench: Workbench) -> None:
        self.path: Path | None = None  # where the user keeps it
        self._bench, self._lane = bench, Lane(bench.jobs, "finish")
        self._spare = home() / "sessions" / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {os.urandom(2).hex()}{SUFFIX}"
        bench.worked.connect(self.autosave)

    def save(self, path: Path) -> Job:
        workspace = self._snapshot()

        def done(_: None) -> None:
            self.path = path
            remember(str(path.absolute()))
            self._bench.said.emit(f"Wrote {path}")

        title = f"Writing {path.name}"
        return self._bench.jobs.start(title, lambda _: save_workspace(workspace, path), done, stopping="finish")

    def open(self, path: Path) -> Job:
        """Its entries join those that are open."""
        bench = self._bench

        def load(_: Job) -> Workspace:
            bench.plugins.wait()
            return load_workspace(path)

        def show(workspace: Workspace) -> None:
            if path.parent != self._spare.parent:
                self.path = None if bench.items else path
                remember(str(path.absolute()))
            bench.viewer.outlooks |= workspace.outlooks
            bench.add(workspace.items)
            bench.viewer.select(workspace.chosen or next(iter(bench.items), None))

        return bench.jobs.start(f"Reading {path.name}", load, show)

    def autosave(self) -> None:
        """Sessions that only looked at data are not worth a place."""
        if not all(isinstance(item, Opened) for item in self._bench.items):
            workspace = self._snapshot()
            self._lane.submit("Saving the session", lambda _: self._keep(workspace), lambda _: None)

    def _snapshot(self) -> Workspace:
        return Workspace(list(self._bench.items), dict(self._bench.viewer.outlooks), self._bench.viewer.item)

    def _keep(self, workspace: Workspace) -> None:
        save_workspace(workspace, self._spare)
        in_use = {Path(x.source).parent for x in workspace.items if isinstance(x, Opened) and isinstance(x.source, str)}
        for old in autosaved()[_KEPT_SESSIONS:]:
            if (data := old.with_name(f"{old.stem}_data")) not in in_use and old != self._spare:
                old.unlink(missing_ok=True)
                shutil.rmtree(data, ignore_errors=True)
