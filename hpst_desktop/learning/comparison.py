"""Score models side by side on samples that none of them saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.host import host
from hpst_desktop.learning.contest import Scores, entrants, rank
from hpst_desktop.learning.fitting import model_options
from hpst_desktop.learning.samples import Samples, kept_rows
from hpst_desktop.learning.splits import SplitOptions, held_out_rows
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.learning.trial import Trial
from hpst_desktop.options import build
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
    entered = entrants(Model, models or default_labels(), model_options)
    series = read_series(source)
    samples = Samples.of(series if series.table or split.split == "time" else read_series(series[-1]))
    splits = [held_out_rows(samples.places, split, split.split_seed + index) for index in range(split.seeds)]
    trials = (Trial(samples.rows(~held_out), samples.rows(held_out)) for held_out in splits)
    ranking = rank(entered, trials, "rmse", progress)
    rows = [_with_spread(row, ranking.runs[row["model"]]) if split.seeds > 1 else row for row in ranking.rows]
    last, kept = samples.last, kept_rows(samples.last, samples.share)
    unseen = np.zeros(len(last), bool)
    unseen[kept] = splits[0][len(samples) - kept.sum() :]
    return Comparison(
        numbers={
            "train_samples": int((~splits[0]).sum()),
            "test_samples": int(splits[0].sum()),
            "best": rows[0]["model"],
        },
        tables={"models": rows},
        units={"mae": last.units.velocity, "rmse": last.units.velocity, "divergence": last.units.rate},
        notes=ranking.notes,
        flow=last,
        surrogates=ranking.surrogates,
        held_out=unseen,
    )


def _with_spread(row: dict[str, Any], runs: list[Scores]) -> dict[str, Any]:
    return {"model": row["model"], "r2": row["r2"], "r2_std": float(np.std([run["r2"] for run in runs])), **row}


def default_labels(*, baselines_only: bool = False) -> list[str]:
    records = [record for record in host().records(Model).values() if record.baseline or not baselines_only]
    return [model_label(record.name, given) for record in records for given in record.compared]


def model_label(name: str, options: Mapping[str, Any]) -> str:
    return name + (":" + ",".join(f"{key}={value}" for key, value in options.items()) if options else "")
