"""Score models side by side on samples that none of them saw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.errors import Cancelled, InputError
from hpst_desktop.host import host
from hpst_desktop.learning.fitting import fit_samples, model_options
from hpst_desktop.learning.metrics import accuracy, divergence_probes, mean_absolute_divergence
from hpst_desktop.learning.samples import Samples
from hpst_desktop.learning.splits import SplitOptions, held_out_rows
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.options import build, split_inline
from hpst_desktop.plugin.records import Model
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison(Result):
    """The table `models`, best first, and by its label each row's model from the first split."""

    surrogates: Mapping[str, Surrogate]
    held_out: Array  # for each sample of `flow`

    def prediction(self, label: str) -> Flow:
        """A model's prediction at the compared samples, with its `error`, and `held_out` for the unseen ones."""
        assert self.flow
        return self.surrogates[label].predict(self.flow).with_fields({"held_out": self.held_out})


def compare(
    source: Source, models: Sequence[str] = (), *, progress: Progress | None = None, **options: Any
) -> Comparison:
    """Fit each model to seeded splits and score it on the rest. The options are those of `SplitOptions`.

    `models` are like `rbf`, `knn:k=5` or `edgeconv:preset=paper,epochs=100`; by default, all are compared.
    A source with several steps is compared on its last, unless the split is by time or it is one table.
    """
    split, progress = build(SplitOptions, options), progress or Progress()
    entrants = _entrants([models] if isinstance(models, str) else models)
    series = read_series(source)
    samples = Samples.of(series if series.table or split.split == "time" else read_series(series[-1]))
    splits = [held_out_rows(samples.places, split, split.split_seed + index) for index in range(split.seeds)]

    scores: dict[str, list[dict[str, float]]] = defaultdict(list)
    surrogates: dict[str, Surrogate] = {}
    for held_out in splits:
        train, test = samples.rows(~held_out), samples.rows(held_out)
        space = train.space()
        probes = divergence_probes(space.scaled(train.places), space.frame.dimension)
        for label, (record, settings) in entrants.items():
            if not progress.cancelled:
                progress.report(f"Fitting {label}")
                surrogate = fit_samples(train, record, settings, progress)
                surrogates.setdefault(label, surrogate)
                predicted = surrogate.evaluate(space.scaled(test.places), details=False)["velocity"]
                divergence, seconds = mean_absolute_divergence(surrogate, *probes), surrogate.provenance["fit_seconds"]
                scores[label].append(
                    accuracy(predicted, test.velocity) | {"divergence": divergence, "fit_seconds": seconds}
                )
    if not scores:
        raise Cancelled("cancelled before any model was fitted")
    rows = sorted((_row(label, runs, split.seeds) for label, runs in scores.items()), key=lambda row: row["rmse"])
    last, unseen = samples.last, np.zeros(len(samples.last), bool)
    unseen[last.valid] = splits[0][len(samples) - last.valid.sum() :]
    return Comparison(
        numbers={
            "train_samples": int((~splits[0]).sum()),
            "test_samples": int(splits[0].sum()),
            "best": rows[0]["model"],
        },
        tables={"models": rows},
        units={"mae": last.units.velocity, "rmse": last.units.velocity, "divergence": last.units.rate},
        notes=[*_verdict(rows, entrants, stopped=progress.cancelled), *_decisions(surrogates)],
        flow=last,
        surrogates=surrogates,
        held_out=unseen,
    )


def _row(label: str, runs: list[dict[str, float]], seeds: int) -> dict[str, Any]:
    means = {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}
    spread = {"r2_std": float(np.std([run["r2"] for run in runs]))} if seeds > 1 else {}
    return {"model": label, "r2": means.pop("r2"), **spread, **means}


def _decisions(surrogates: Mapping[str, Surrogate]) -> list[str]:
    return [f"{label}: {note}" for label, surrogate in surrogates.items() for note in surrogate.notes]


def _entrants(models: Sequence[str]) -> dict[str, tuple[Model, Any]]:
    """Each label's model and checked options, with the quick baselines first."""
    labels = models or default_labels()
    entrants = {}
    for label in labels:
        name, given = split_inline(label)
        record = host().find(Model, name)
        entrants[label] = record, model_options(record, given)
    if not entrants:
        raise InputError("no model is installed")
    return dict(sorted(entrants.items(), key=lambda entry: not entry[1][0].baseline))


def default_labels(*, baselines_only: bool = False) -> list[str]:
    records = [record for record in host().records(Model).values() if record.baseline or not baselines_only]
    return [model_label(record.name, given) for record in records for given in record.compared]


def model_label(name: str, options: Mapping[str, Any]) -> str:
    return name + (":" + ",".join(f"{key}={value}" for key, value in options.items()) if options else "")


def _verdict(rows: list[dict[str, Any]], entrants: Mapping[str, tuple[Model, Any]], *, stopped: bool) -> list[str]:
    notes = ["Training was stopped early."] if stopped else []
    learned = [row for row in rows if not entrants[row["model"]][0].baseline]
    if learned and rows[0] is not learned[0]:
        errors = f"RMSE {rows[0]['rmse']:.3g} against {learned[0]['rmse']:.3g}"
        notes.append(f"The baseline {rows[0]['model']} beats {learned[0]['model']} here: {errors}.")
    return notes
