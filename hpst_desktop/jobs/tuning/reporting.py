"""A study's tables and result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hpst_desktop.errors import Cancelled
from hpst_desktop.jobs.options import STOPPED
from hpst_desktop.jobs.tables import Row, write_table
from hpst_desktop.jobs.tuning.fits import Scores
from hpst_desktop.jobs.tuning.scoring import Scoring
from hpst_desktop.jobs.tuning.space import Space
from hpst_desktop.jobs.tuning.study import Study, Trial
from hpst_desktop.options import Option
from hpst_desktop.plugin.result import Result

if TYPE_CHECKING:
    import optuna

_SHOWN = 10
_SCORES = ("rmse", "mae", "r2", "divergence")
_RESUME = "The same command goes on from here."


@dataclass(frozen=True, eq=False, kw_only=True)
class Tuning(Result):
    """`hpst.fit(source, model, **tuning.options)` fits the winner to all samples."""

    options: Mapping[str, Any]
    study: "optuna.Study"  # in memory, for Optuna's plots


def report(study: Study, scoring: Scoring, space: Space, declared: Mapping[str, Option]) -> Tuning:
    ranked, metric, fits = study.ranked(), study.options.metric, study.fits
    if not ranked:
        raise Cancelled(f"the study was stopped before its first trial ended. {_RESUME[:-1]}")
    best, trials = ranked[0], list(study.trials())
    options = {**study.base, **best.choice}

    def row(trial: Trial, names: tuple[str, ...]) -> Row:
        values, scores = {**study.base, **trial.choice}, _columns(trial.scores, names)
        taken = ("trial", "error", *scores)
        cells = {name: declared[name].text(values[name]) if declared[name].many else values[name] for name in space}
        return {"trial": trial.number, **{f"option_{x}" if x in taken else x: cells[x] for x in cells}, **scores}

    with fits.folder.writing("trials", ".csv", fits.inputs) as (draft, table):
        write_table(draft, lambda: ({**row(trial, _SCORES), "error": trial.scores.error} for trial in trials))
    # The untuned model may be among the trials too.
    distinct = {repr({**study.base, **trial.choice}): trial for trial in ranked}
    tables = {"validation": [row(trial, (metric, "divergence")) for trial in list(distinct.values())[:_SHOWN]]}
    if study.tested:
        tables["test"] = [{"model": name, **_columns(scores, _SCORES)} for name, scores in study.tested.items()]
    changed = ",".join(f"{x}={y.text(options[x])}" for x, y in declared.items() if options[x] != y.default)
    validation, units = int(scoring.validation(0).sum()), scoring.rest.last.units
    numbers = {
        "best": f"{scoring.model}:{changed}" if changed else scoring.model,
        "trials": sum(trial.number > 0 for trial in trials),
        "failed": sum(bool(trial.number and trial.scores.error) for trial in trials),
        "fits_run": len(fits.ran),
        "fits_reused": len(fits.met - fits.ran),
        "train_samples": len(scoring.rest) - validation,
        "validation_samples": validation,
        "test_samples": len(scoring.test),
        "table": table,
        **({"wrote": fits.saved} if fits.saved else {}),
    }
    untested = study.tested["tuned"].error if study.tested else None
    return Tuning(
        numbers=numbers,
        tables=tables,
        units={"mae": units.velocity, "rmse": units.velocity, "divergence": units.rate},
        notes=_notes(study, best, trials),
        exit_code=STOPPED if not study.tested else int(bool(untested)),
        options=options,
        study=study.proposer.study(),
    )


def _columns(scores: Scores, names: tuple[str, ...]) -> Row:
    columns: dict[str, Any] = {}
    for name in names:
        columns |= {name: scores.mean(name), f"{name}_std": scores.spread(name)}
    return columns | {"seconds": scores.mean("fit_seconds"), "fits": len(scores.runs)}


def _notes(study: Study, best: Trial, trials: list[Trial]) -> list[str]:
    metric, notes = study.options.metric, []
    if failed := next((trial for trial in trials if trial.scores.error), None):
        notes.append(f"Trial {failed.number} failed: {failed.scores.error}. The table has every failure.")
    if not trials[0].number and not trials[0].scores.error:
        # In pairs, since the two share each seed's validation samples.
        pairs = zip(best.scores.runs, trials[0].scores.runs, strict=True)
        gains = Scores([{metric: study.options.sign * (untuned[metric] - tuned[metric])} for tuned, untuned in pairs])
        if (gain := gains.mean(metric) or 0) <= 0:
            notes.append("No trial beat the untuned model on the validation samples.")
        elif gain < (gains.spread(metric) or 0):
            notes.append("The winner's lead over the untuned model is smaller than that lead's spread over the seeds.")
    if not study.tested:
        notes.append(f"The study was stopped, so nothing was tested. {_RESUME}")
    return notes + [f"The {name} model failed its test: {x.error}" for name, x in study.tested.items() if x.error]
