"""A batch's tasks as the record has them: which are finished, and doing the rest."""

import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hpst_desktop.errors import HpstError, one_line
from hpst_desktop.jobs.batching.inputs import Input, named_files
from hpst_desktop.jobs.batching.work import Task
from hpst_desktop.jobs.children import Failure
from hpst_desktop.jobs.folder import Folder
from hpst_desktop.jobs.pool import Pool
from hpst_desktop.jobs.stamps import digest, stamp
from hpst_desktop.progress import Progress

Entry = dict[str, Any]


class Item(NamedTuple):
    input: Input
    frame: int | None
    recipe: str


class Items:
    def __init__(self, folder: Folder, inputs: list[Input], recipe: str, *, every_step: bool, redo: bool) -> None:
        self._folder, self._every_step, self._redo = folder, every_step, redo
        self.run = uuid.uuid4().hex
        # Stamped before they are read, so that a file that changes meanwhile is done again next time.
        self.wholes = [Item(each, None, digest(recipe, self._stamps(each.source))) for each in inputs]

    def __iter__(self) -> Iterator[Item]:
        """One for each row. An input whose frames could not be counted is one row."""
        for whole in self.wholes:
            counted = self.entry(whole) if self._every_step else None
            if counted and "error" not in counted:
                recipe = digest(whole.recipe, counted["inputs"])
                yield from (Item(whole.input, frame, recipe) for frame in range(counted["frames"]))
            else:
                yield whole

    def entry(self, item: Item) -> Entry | None:
        """What this run made of the item, or an earlier run if that still holds."""
        entry = self._folder.ledger.get(self._kind(item.frame), [item.input.source, item.frame])
        if not entry or entry["run"] == self.run:
            return entry
        root = self._folder.root
        holds = (
            not self._redo
            and "error" not in entry
            and entry["recipe"] == item.recipe
            and all(stamp(Path(path), root) == stamped for path, stamped in entry["inputs"].items())
            and all((root / name).is_file() for name in entry["outputs"])
        )
        return entry if holds else None

    def do(self, items: Iterable[Item], pool: Pool, suffix: str | None, progress: Progress, stage: str) -> None:
        """Run those that have no entry."""
        missing = [item for item in items if not self.entry(item)]
        if not any(self._kind(item.frame) == "frames" for item in missing):  # counting tells nothing of the work
            pool.expect(len(missing))
        if missing:
            progress.report(stage, 0, len(missing))
        for done, (task, outcome) in enumerate(pool.run(self._task(item, suffix) for item in missing), 1):
            kind, key = self._kind(task.frame), [task.source, task.frame]
            if not isinstance(outcome, Failure) and task.name:
                self._folder.ledger.put(kind, key, None)  # the old entry must not outlive its output
                try:
                    self._folder.publish(task.draft, outcome["outputs"], key, list(map(Path, outcome["inputs"])))
                except (HpstError, OSError) as error:
                    outcome = Failure(one_line(error))
            if isinstance(outcome, Failure):
                outcome = {"error": outcome.message.removeprefix(f"{task.source}: ")}
            self._folder.ledger.put(kind, key, {**outcome, "recipe": task.recipe, "run": self.run})
            progress.report(stage, done, len(missing))

    def _task(self, item: Item, suffix: str | None) -> Task:
        source = item.input.source
        name = self._folder.name([source, item.frame], item.input.stems(item.frame), suffix) if suffix else None
        return Task(source, item.frame, item.recipe, self._folder.draft(), name)

    def _kind(self, frame: int | None) -> str:
        return "frames" if self._every_step and frame is None else "task"

    def _stamps(self, source: str) -> dict[str, str]:
        return {str(path): stamp(path, self._folder.root) for path in named_files(source)}
