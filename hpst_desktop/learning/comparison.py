"""Score models side by side on samples that none of them saw."""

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
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.options import build, option, split_inline
from hpst_desktop.plugin.records import Model
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series


@dataclass(frozen=True)
class SplitOptions:
    test_share: float = option(0.2, "The share of samples that is held out.", above=0, maximum=0.9)
    split_seed: int = option(0, "The seed of the split.", minimum=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison(Result):
    """The table `models`, best first, and the fitted model of each row by its label."""

    surrogates: Mapping[str, Surrogate]
    held_out: Array  # for each sample of `flow`

    def prediction(self, label: str) -> Flow:
        """A model's prediction at the compared samples, with its `error`, and `held_out` for the unseen ones."""
        assert self.flow
        return self.surrogates[label].predict(self.flow).with_fields({"held_out": self.held_out})


def compare(
    source: Source, models: Sequence[str] = (), *, progress: Progress | None = None, **options: Any
) -> Comparison:
    """Fit each model to one seeded split and score it on the rest. The options are those of `SplitOptions`.

    `models` are like `rbf`, `knn:k=5` or `edgeconv:preset=paper,epochs=100`; by default, all are compared.
    A source with several steps is compared on its last, unless it is one table with a time column.
    """
    split, progress = build(SplitOptions, options), progress or Progress()
    entrants = _entrants([models] if isinstance(models, str) else models)
    series = read_series(source)
    samples = Samples.of(series if series.table else read_series(series[-1]))
    held_out = held_out_rows(samples.places, split)
    train, test = samples.rows(~held_out), samples.rows(held_out)
    space = train.space()
    probes = divergence_probes(train.inputs(space), space.frame.dimension)

    rows, surrogates = [], {}
    for label, (record, settings) in entrants.items():
        if progress.cancelled:
            break
        progress.report(f"Fitting {label}")
        surrogates[label] = surrogate = fit_samples(train, record, settings, progress)
        scores = accuracy(surrogate.evaluate(test.inputs(space))["velocity"], test.velocity)
        scores["divergence"] = mean_absolute_divergence(surrogate, *probes)
        rows.append({"model": label, **scores, "fit_seconds": surrogate.provenance["fit_seconds"]})
    if not rows:
        raise Cancelled("cancelled before any model was fitted")
    rows.sort(key=lambda row: row["rmse"])
    units, unseen = space.units, np.zeros(len(samples.last), bool)
    unseen[samples.last.valid] = held_out
    return Comparison(
        numbers={"train_samples": len(train), "test_samples": len(test), "best": rows[0]["model"]},
        tables={"models": rows},
        units={"mae": units.velocity, "rmse": units.velocity, "divergence": units.rate},
        notes=_verdict([str(row["model"]) for row in rows], entrants, stopped=progress.cancelled),
        flow=samples.last,
        surrogates=surrogates,
        held_out=unseen,
    )


def held_out_rows(places: Array, split: SplitOptions) -> Array:
    """A random share of the distinct places, so that no copy of a test sample is trained on."""
    distinct, place_of = np.unique(places, axis=0, return_inverse=True)
    count = max(1, round(split.test_share * len(distinct)))
    return np.random.default_rng(split.split_seed).permutation(len(distinct))[place_of] < count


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


def _verdict(ranking: list[str], entrants: Mapping[str, tuple[Model, Any]], *, stopped: bool) -> list[str]:
    notes = ["Training was stopped early."] if stopped else []
    learned = [label for label in ranking if not entrants[label][0].baseline]
    if learned and ranking[0] != learned[0]:
        notes.append(f"The baseline {ranking[0]} beats {learned[0]} on this split.")
    return notes
