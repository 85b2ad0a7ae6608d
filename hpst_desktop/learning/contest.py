"""Fit several models to the same splits, and rank them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from hpst_desktop.errors import Cancelled, InputError
from hpst_desktop.host import host
from hpst_desktop.learning.fitted import FittedModel
from hpst_desktop.options import split_inline
from hpst_desktop.plugin.records import DesignModel, Model
from hpst_desktop.progress import Progress

R = TypeVar("R", Model, DesignModel)
F = TypeVar("F", bound=FittedModel)
Scores = dict[str, float]


@dataclass(frozen=True)
class Ranking(Generic[F]):
    """Each mapping is by label."""

    rows: list[dict[str, Any]]  # the mean scores, best first
    runs: Mapping[str, list[Scores]]  # for each split
    surrogates: Mapping[str, F]  # from the first split
    notes: list[str]


def entrants(
    kind: type[R], labels: Sequence[str], checked: Callable[[R, Mapping[str, Any]], Any]
) -> dict[str, tuple[R, Any]]:
    """Each label's model and checked options, with the quick baselines first."""
    found: dict[str, tuple[R, Any]] = {}
    for label in [labels] if isinstance(labels, str) else labels:
        name, given = split_inline(label)
        record = host().find(kind, name)
        found[label] = record, checked(record, given)
    if not found:
        raise InputError("no model is installed")
    return dict(sorted(found.items(), key=lambda entry: not entry[1][0].baseline))


def rank(
    models: Mapping[str, tuple[R, Any]],
    trials: Iterable[Callable[[R, Any, Progress], tuple[F, Scores]]],
    error: str,
    progress: Progress,
) -> Ranking[F]:
    """Each trial fits and scores on one split. The order is that of the score named `error`, with NaN last."""
    runs: dict[str, list[Scores]] = defaultdict(list)
    surrogates: dict[str, F] = {}
    for trial in trials:
        for label, (record, options) in models.items():
            if not progress.cancelled:
                progress.report(f"Fitting {label}")
                surrogate, scores = trial(record, options, progress)
                surrogates.setdefault(label, surrogate)
                runs[label].append(scores)
        if progress.cancelled:
            break
    if not runs:
        raise Cancelled("cancelled before any model was fitted")
    rows: list[dict[str, Any]] = [{"model": label, **_means(scores)} for label, scores in runs.items()]
    rows.sort(key=lambda row: (np.isnan(row[error]), row[error]))
    notes = ["Training was stopped early."] if progress.cancelled else []
    best, learned = rows[0], next((row for row in rows if not models[row["model"]][0].baseline), rows[0])
    if learned is not best:
        errors = f"{error} {best[error]:.3g} against {learned[error]:.3g}"
        notes.append(f"The baseline {best['model']} beats {learned['model']} here: {errors}.")
    notes += [f"{label}: {note}" for label, surrogate in surrogates.items() for note in surrogate.notes]
    return Ranking(rows, runs, surrogates, notes)


def _means(runs: Sequence[Scores]) -> Scores:
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}
