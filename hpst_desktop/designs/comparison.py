"""Score design models side by side on whole cases that none of them saw."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.designs.fitting import fit_store, reading_options
from hpst_desktop.designs.store import FEWEST_CASES, Store, stored
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable, read_cases
from hpst_desktop.errors import Cancelled, InputError
from hpst_desktop.host import host
from hpst_desktop.learning.splits import SplitOptions
from hpst_desktop.options import build, split_inline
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
    split, cases, entrants = build(SplitOptions, options), read_cases(table), _entrants(models)
    if split.split != "random":
        raise InputError(f"--split {split.split} does not apply to a table, of which whole cases are held out")
    splits = [_held_out(cases, split.test_share, split.split_seed + index) for index in range(split.seeds)]
    scores: dict[str, list[dict[str, float]]] = defaultdict(list)
    surrogates: dict[str, DesignSurrogate] = {}
    with stored(cases, reading, progress) as store:
        for held_out in splits:
            for label, (record, settings) in entrants.items():
                if not progress.cancelled:
                    progress.report(f"Fitting {label}")
                    surrogate = fit_store(store.rows(~held_out), record, settings, progress)
                    surrogates.setdefault(label, surrogate)
                    seconds = {"fit_seconds": surrogate.provenance["fit_seconds"]}
                    scores[label].append(errors(surrogate, store.rows(held_out)) | seconds)
    if not scores:
        raise Cancelled("cancelled before any model was fitted")
    rows: list[dict[str, Any]] = [{"model": label, **_means(runs)} for label, runs in scores.items()]
    rows.sort(key=lambda row: row["velocity_error"])
    notes = [*cases.notes, *(["Training was stopped early."] if progress.cancelled else [])]
    learned = [row["model"] for row in rows if not entrants[row["model"]][0].baseline]
    if learned and learned[0] != rows[0]["model"]:
        notes.append(f"The baseline {rows[0]['model']} beats {learned[0]} here.")
    numbers = {"train_cases": int((~splits[0]).sum()), "test_cases": int(splits[0].sum()), "best": rows[0]["model"]}
    return DesignComparison(numbers, tables={"models": rows}, notes=notes, surrogates=surrogates)


def errors(surrogate: DesignSurrogate, cases: Store) -> dict[str, float]:
    found, parts = (
        [],
        {"velocity": slice(surrogate.space.components), "pressure": slice(surrogate.space.components, None)},
    )
    for case in cases:
        miss = surrogate.evaluate(surrogate.space.scaled_shape(case.shape), case.parameters) - case.values
        squares, variances = np.mean(miss[case.valid] ** 2, axis=0), np.nanvar(case.values, axis=0)
        varying = {name: part for name, part in parts.items() if variances[part].size}
        found.append(
            {f"{x}_error": np.sqrt(squares[y].sum() / (variances[y].sum() or np.nan)) for x, y in varying.items()}
        )
    return _means(found)


def _means(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def _held_out(table: CaseTable, share: float, seed: int) -> Array:
    """A file that is listed twice stays on one side."""
    files, group = np.unique([str(file.resolve()) for file in table.files], return_inverse=True)
    count = max(1, round(share * len(files)))
    if len(files) - count < FEWEST_CASES:
        raise InputError(f"{table.path}: {len(files)} cases are too few to hold {count} out and fit to the rest")
    return (np.random.default_rng(seed).permutation(len(files)) < count)[group]


def _entrants(models: Sequence[str]) -> dict[str, tuple[DesignModel, Any]]:
    """Each label's model and checked options, with the quick baselines first."""
    entrants: dict[str, tuple[DesignModel, Any]] = {}
    for label in [models] if isinstance(models, str) else models or host().records(DesignModel):
        name, given = split_inline(label)
        record = host().find(DesignModel, name)
        entrants[label] = record, build(record.options, given)
    return dict(sorted(entrants.items(), key=lambda entry: not entry[1][0].baseline))
