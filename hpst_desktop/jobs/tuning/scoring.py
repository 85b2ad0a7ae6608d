"""What a worker does for a study: one fit, and its scores on samples that it did not see."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.errors import HpstError
from hpst_desktop.formatting import plain
from hpst_desktop.host import host
from hpst_desktop.jobs.options import TuneOptions
from hpst_desktop.learning.samples import Samples
from hpst_desktop.learning.splits import SplitOptions, held_out_rows
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.learning.trial import Trial
from hpst_desktop.options import build
from hpst_desktop.plugin.records import Model
from hpst_desktop.progress import Progress


@dataclass(frozen=True)
class Fit:
    options: Mapping[str, Any]  # all of the model's
    fold: int | None  # which validation samples score it; None for the test samples
    keep: bool = False  # whether the model itself is wanted back


@dataclass(frozen=True, eq=False)
class Scoring:
    """The job of a study. The test samples are set aside once, so that no trial of any seed touches them."""

    model: str
    rest: Samples
    test: Samples
    split: TuneOptions

    @classmethod
    def of(cls, model: str, samples: Samples, split: TuneOptions) -> "Scoring":
        held_out = held_out_rows(samples.places, split, split.split_seed)
        scoring = cls(model, samples.rows(~held_out), samples.rows(held_out), split)
        scoring._parts(0)[0].space()  # too few samples are refused here, and not in every trial
        return scoring

    def __call__(self, fit: Fit) -> tuple[dict[str, Any], Surrogate | None]:
        record, trial = host().find(Model, self.model), Trial(*self._parts(fit.fold))
        surrogate, scores = trial(record, build(record.options, fit.options), Progress())
        if not math.isfinite(scores["rmse"]):
            raise HpstError("its predictions are not finite")
        return plain(scores), surrogate if fit.keep else None

    def fingerprint(self) -> list[Any]:
        """Of the values, so that a moved file is the same data and other reading options are not."""
        content = hashlib.sha256()
        for part in (self.rest, self.test):
            for values in (part.places, part.velocity, part.pressure, part.walls):
                content.update(b"none" if values is None else f"{values.shape}".encode() + values.tobytes())
        last, split = self.rest.last, self.split
        return [
            content.hexdigest(),
            repr(last.units),
            last.location,
            split.split,
            split.split_seed,
            split.validation_share,
        ]

    @property
    def files(self) -> tuple[Path, ...]:
        return self.rest.last.origin.files

    def validation(self, fold: int) -> Array:
        """For each row of `rest`."""
        split = SplitOptions(self.split.split, self.split.validation_share)
        seed = np.random.SeedSequence([self.split.split_seed, fold + 1]).generate_state(1)[0]
        return held_out_rows(self.rest.places, split, int(seed))

    def _parts(self, fold: int | None) -> tuple[Samples, Samples]:
        if fold is None:
            return self.rest, self.test
        held_out = self.validation(fold)
        return self.rest.rows(~held_out), self.rest.rows(held_out)
