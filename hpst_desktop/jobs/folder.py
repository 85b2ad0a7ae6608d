"""A job's output folder, in which no two outputs share a name and only the job's own files are ever replaced."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

from hpst_desktop.errors import InputError
from hpst_desktop.jobs.ledger import Ledger
from hpst_desktop.jobs.stamps import content_digest, stamp
from hpst_desktop.staging import check_target

OWN_FOLDER = ".hpst-job"


class Folder(ExitStack):
    """An output's owner is any plain data that says what it is of. Names are relative, with forward slashes."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        self.path = Path(path).expanduser()
        self.root = self.path.resolve()
        self._drafts = self.root / OWN_FOLDER / "drafts"
        try:
            self._drafts.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path}: this cannot be the output folder: {error.strerror}") from error
        self.ledger = Ledger(self.root / OWN_FOLDER / "record.sqlite")
        self.callback(self.ledger.close)
        self.callback(shutil.rmtree, self._drafts, ignore_errors=True)  # with those that a killed run left

    def draft(self) -> Path:
        """A new name for a folder, in which a task can write its files unseen."""
        return self._drafts / uuid.uuid4().hex

    def name(self, owner: Any, stems: Sequence[str], suffix: str) -> str:
        """The name that the owner had, or else the first free one of the stems, or else the first with a number."""
        earlier = self.ledger.get("name", [owner, suffix])
        numbered = (f"{stems[0]}-{number}" for number in count(2))
        kept = [earlier] if earlier and _is_inside(earlier) else []
        names = chain(kept, (stem + suffix for stem in chain(stems, numbered)))
        # Without letter case, as on macOS and Windows.
        name = next(
            x for x in names if self.ledger.get("owner", x.casefold()) in (None, owner) and self._is_free(x, owner)
        )
        if name != earlier:
            self.ledger.put("owner", name.casefold(), owner)
            self.ledger.put("name", [owner, suffix], name)
        return name

    def wrote(self, path: Path) -> bool:
        """Whether this is a file that a job put here, and that nobody has changed since."""
        if not path.is_relative_to(self.root) or not path.is_file() or path.is_symlink():
            return False
        known = self.ledger.get("file", path.relative_to(self.root).as_posix())
        return bool(known) and (stamp(path) == known["stamp"] or content_digest(path) in known["digests"])

    def publish(self, draft: Path, digests: Mapping[str, str], owner: Any, inputs: Sequence[Path] = ()) -> None:
        """Move the draft's files into place, in order."""
        for name in digests:
            if not (draft / name).is_file():
                raise InputError(f"the worker's output did not arrive; workers must share the folder {self.root}")
            if not self._is_free(name, owner):
                raise InputError(f"{self.path / name} is in the way: this job did not write it, or it was changed")
            check_target(self.root / name, inputs)
        for name, content in digests.items():
            # Noted first and with the old content, so that either file is known as ours after a kill.
            old = (self.ledger.get("file", name) or {}).get("digests", [])[-2:]
            self.ledger.put("file", name, {"owner": owner, "stamp": stamp(draft / name), "digests": [*old, content]})
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(self.root / name)
        shutil.rmtree(draft, ignore_errors=True)

    @contextmanager
    def writing(self, stem: str, suffix: str, inputs: Sequence[Path] = ()) -> Iterator[tuple[Path, Path]]:
        """For one of the job's own files: a path to write to, and the place that it then gets."""
        draft, name = self.draft(), self.name(stem, [stem], suffix)
        draft.mkdir()
        yield draft / name, self.path / name
        self.publish(draft, digests_in(draft, name), stem, inputs)

    def _is_free(self, name: str, owner: Any) -> bool:
        path = self.root / name
        return not os.path.lexists(path) or (self.wrote(path) and self.ledger.get("file", name)["owner"] == owner)


def digests_in(draft: Path, main: str) -> dict[str, str]:
    """Each file's name and digest. The main one is last, since it may be the index of the others."""
    names = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
    return {name: content_digest(draft / name) for name in sorted(names, key=main.__eq__)}


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts
