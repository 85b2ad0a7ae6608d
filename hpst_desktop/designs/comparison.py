"""Score design models side by side on whole cases that none of them saw."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.designs.fitting import fit_store, reading_options
from hpst_desktop.designs.store import FEWEST_CASES, Store, stored
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable, read_cases
from hpst_desktop.errors import InputError
from hpst_desktop.host import host
from hpst_desktop.learning.contest import Scores, entrants, rank
from hpst_desktop.learning.splits import SplitOptions
from hpst_desktop.options import build
from hpst_desktop.plugin.records import DesignModel
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress


@dataclass(frozen=True, eq=False, kw_only=True)
class DesignComparison(Result):
    """The table `models`, best first, and by its label each row's model from the first split."""

    surrogates: Mapping[str, DesignSurrogate]


def compare_cases(
    table: str | os.PathLike[str] | CaseTable,
    models: Sequence[str] = (),
    *,
    progress: Progress | None = None,
    **options: Any,
) -> DesignComparison:
    """Fit each model to some of the cases and score it on the rest. `models` are like `mlp:steps=500`.

    The options are those of `SplitOptions` and of reading. An error is the RMS miss over the case's own standard
    deviation, averaged over the held-out cases.
    """
    reading, progress = reading_options(options), progress or Progress()
    split, cases = build(SplitOptions, options), read_cases(table)
    labels = models or list(host().records(DesignModel))
    entered = entrants(DesignModel, labels, lambda record, given: build(record.options, given))
    if split.split != "random":
        raise InputError(f"--split {split.split} does not apply to a table, of which whole cases are held out")
    splits = [_held_out(cases, split.test_share, split.split_seed + index) for index in range(split.seeds)]
    with stored(cases, reading, progress) as store:
        trials = (partial(_trial, store.rows(~held_out), store.rows(held_out)) for held_out in splits)
        ranking = rank(entered, trials, "velocity_error", progress)
    rows, notes = ranking.rows, [*cases.notes, *ranking.notes]
    numbers = {"train_cases": int((~splits[0]).sum()), "test_cases": int(splits[0].sum()), "best": rows[0]["model"]}
    return DesignComparison(numbers, tables={"models": rows}, notes=notes, surrogates=ranking.surrogates)


def errors(surrogate: DesignSurrogate, cases: Store) -> Scores:
    """A case in which a quantity is uniform has no spread to divide by, so it does not count for that quantity."""
    space = surrogate.space
    parts = {"velocity_error": slice(space.components)}
    parts |= {"pressure_error": slice(space.components, None)} if len(space.mean) > space.components else {}
    found: dict[str, list[float]] = {name: [] for name in parts}
    for case in cases:
        true = case.values[case.valid]
        miss = surrogate.evaluate(space.scaled_shape(case.shape), case.parameters)[case.valid] - true
        for name, part in parts.items():
            if np.ptp(true[:, part], axis=0).any():
                found[name].append(np.sqrt(np.mean(miss[:, part] ** 2) / true[:, part].var(axis=0).mean()))
    return {name: float(np.mean(each)) if each else np.nan for name, each in found.items()}


def _trial(
    train: Store, unseen: Store, record: DesignModel, options: Any, progress: Progress
) -> tuple[DesignSurrogate, Scores]:
    surrogate = fit_store(train, record, options, progress)
    return surrogate, errors(surrogate, unseen) | {"fit_seconds": surrogate.provenance["fit_seconds"]}


def _held_out(table: CaseTable, share: float, seed: int) -> Array:
    """A file that is listed twice stays on one side."""
    files, group = np.unique([str(file.resolve()) for file in table.files], return_inverse=True)
    count = max(1, round(share * len(files)))
    if len(files) - count < FEWEST_CASES:
        raise InputError(f"{table.path}: {len(files)} cases are too few to hold {count} out and fit to the rest")
    return (np.random.default_rng(seed).permutation(len(files)) < count)[group]
