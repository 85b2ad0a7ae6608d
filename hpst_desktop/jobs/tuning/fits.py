"""A study's fits as the record has them: none is run twice."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.formatting import plain
from hpst_desktop.jobs.children import Failure
from hpst_desktop.jobs.folder import Folder
from hpst_desktop.jobs.pool import Pool
from hpst_desktop.jobs.stamps import content_digest, digest
from hpst_desktop.jobs.tuning.scoring import Fit
from hpst_desktop.progress import Progress


@dataclass(frozen=True)
class Scores:
    """Those of one set of options, with one entry for each seed."""

    runs: list[Mapping[str, Any]]
    error: str | None = None

    def mean(self, name: str) -> float | None:
        return float(np.mean(values)) if (values := self._values(name)) else None

    def spread(self, name: str) -> float | None:
        """The sample standard deviation."""
        return float(np.std(values, ddof=1)) if len(values := self._values(name)) > 1 else None

    def _values(self, name: str) -> list[float]:
        values = [run[name] for run in self.runs]
        return [] if self.error or None in values else values


@dataclass
class Fits:
    folder: Folder
    pool: Pool
    progress: Progress
    recipe: str  # a digest of the data, the split and the code
    inputs: tuple[Path, ...]
    redo: bool
    total: int = 0
    saved: Path | None = None
    ran: set[str] = field(default_factory=set)
    met: set[str] = field(default_factory=set)  # with those that an earlier run did

    def do(self, fits: Iterable[Fit], stage: str) -> None:
        missing: dict[str, Fit] = {}
        for fit in fits:
            if self._entry(fit) and (not fit.keep or self._find_model(fit)):
                self.met.add(self._key(fit))
            else:
                missing.setdefault(self._key(fit), fit)
        if missing:
            self.progress.report(stage, len(self.met), self.total)
        for fit, outcome in self.pool.run(missing.values()):
            entry = {"options": plain(fit.options), "fold": fit.fold}
            if isinstance(outcome, Failure):
                entry["error"] = outcome.message
            else:
                entry["scores"], surrogate = outcome
                if surrogate:
                    with self.folder.writing("best", ".hpst", self.inputs) as (draft, self.saved):
                        entry["model"] = content_digest(surrogate.save(draft))
            self.folder.ledger.put("fit", self._key(fit), entry)
            self.ran.add(self._key(fit))
            self.met.add(self._key(fit))
            self.progress.report(stage, len(self.met), self.total)

    def count(self, fits: Iterable[Fit]) -> int:
        return len(set(map(self._key, fits)))

    def scores(self, fits: Iterable[Fit]) -> Scores | None:
        """None until all have run. Equal fits count once."""
        entries = [self._entry(fit) for fit in {self._key(fit): fit for fit in fits}.values()]
        if not all(entries):
            return None
        error = next((entry["error"] for entry in entries if "error" in entry), None)
        return Scores([entry["scores"] for entry in entries if "scores" in entry], error)

    def _entry(self, fit: Fit) -> Any:
        """An earlier run's failure is tried again, since its cause may have passed."""
        entry = self.folder.ledger.get("fit", self._key(fit))
        return entry if self._key(fit) in self.ran or (entry and "error" not in entry and not self.redo) else None

    def _find_model(self, fit: Fit) -> bool:
        path = self.folder.path / self.folder.name("best", ["best"], ".hpst")
        if path.is_file() and content_digest(path) == self._entry(fit).get("model"):
            self.saved = path
        return self.saved is not None

    def _key(self, fit: Fit) -> str:
        return digest(self.recipe, fit.options, fit.fold)
