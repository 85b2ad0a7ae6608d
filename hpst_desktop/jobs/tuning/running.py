"""Check a study, and run it."""

import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from hpst_desktop.errors import Cancelled
from hpst_desktop.host import host
from hpst_desktop.jobs.folder import Folder
from hpst_desktop.jobs.options import RunOptions, TuneOptions, take
from hpst_desktop.jobs.pool import Pool
from hpst_desktop.jobs.stamps import code_stamp, digest
from hpst_desktop.jobs.tuning.fits import Fits
from hpst_desktop.jobs.tuning.reporting import Tuning, report
from hpst_desktop.jobs.tuning.scoring import Scoring
from hpst_desktop.jobs.tuning.space import Range, Space, Vary, search_space
from hpst_desktop.jobs.tuning.study import Study
from hpst_desktop.learning.fitting import DEFAULT_MODEL, model_options
from hpst_desktop.learning.samples import Samples
from hpst_desktop.options import describe, split_inline
from hpst_desktop.plugin.records import Model
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series


def tune(
    source: Source,
    model: str = DEFAULT_MODEL,
    *,
    output: str | os.PathLike[str],
    vary: Vary = (),
    progress: Progress | None = None,
    **options: Any,
) -> Tuning:
    """Search a model's options on validation samples, then score the winner on test samples that no trial saw.

    `vary` is like `{"k": [3, 5, 9], "learning_rate": "1e-4..1e-2"}`. The options are those of `TuneOptions` and
    `RunOptions`, and `preset` and those of the model, which are then held fixed. Each fit is recorded in the output
    folder as it ends, and no later call repeats it.
    """
    from hpst_desktop.jobs.tuning.proposals import Proposer

    settings, run, progress = take(TuneOptions, options), take(RunOptions, options), progress or Progress()
    name, inline = split_inline(model)
    record, fixed = host().find(Model, name), inline | options
    base = asdict(model_options(record, fixed))
    preset = fixed.pop("preset", None)
    grid = settings.search or (preset if preset in record.searches and not vary else None)
    space, code = search_space(record, base, fixed, vary, grid), code_stamp(record)

    series = read_series(source)
    whole = series.table is not None or settings.split == "time" or len(series) == 1
    scoring = Scoring.of(name, Samples.of(series if whole else read_series(series[-1])), settings)
    with Folder(output) as folder, progress.cancelled_by_interrupt():
        with Pool(scoring, run, progress) as pool, suppress(Cancelled):
            fits = Fits(folder, pool, progress, digest(name, code, scoring.fingerprint()), scoring.files, run.redo)
            # Where the user lists the values, the winner is one of them.
            study = Study(fits, Proposer(space, settings), base, settings, untuned_competes=not vary)
            study.run()
        result = report(study, scoring, space, describe(record.options))
    steps = [] if whole else [f"This is the last of {len(series)} steps; --split time tunes on them all."]
    return replace(result, notes=[_searched(space, whole=study.proposer.whole), *steps, *result.notes])


def _searched(space: Space, *, whole: bool) -> str:
    axes = (f"{name}={x if isinstance(x, Range) else ','.join(map(str, x))}" for name, x in space.items())
    return f"{'The whole grid' if whole else 'The search space'}: {' '.join(axes)}"
