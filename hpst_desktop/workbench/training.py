"""The fits that workers do for the workbench. It names them as text, so that it need not import what they use."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from hpst_desktop import pipeline
from hpst_desktop.data.series import Series
from hpst_desktop.designs.comparison import compare_cases
from hpst_desktop.designs.fitting import StaleCheckpoint, fit_cases
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable
from hpst_desktop.learning import fitting
from hpst_desktop.learning.comparison import compare
from hpst_desktop.options import split_inline
from hpst_desktop.progress import Progress
from hpst_desktop.settings import home
from hpst_desktop.workbench.tasks import Fitted, Mode


def fit(series: Series, labels: Sequence[str], mode: Mode, progress: Progress) -> list[Fitted]:
    if mode in ("step", "series"):
        return _unscored(partial(fitting.fit, series), labels, progress)
    scored = compare(series, labels, progress=progress, split=mode)
    return [Fitted(row["model"], scored.surrogates[row["model"]], row, scored.held_out) for row in scored["models"]]


def fit_table(
    table: CaseTable, reading: Mapping[str, Any], labels: Sequence[str], mode: Mode, scratch: str, progress: Progress
) -> list[Fitted]:
    """The cases are stored in `scratch`, which the caller removes even if this process is killed."""
    usual, tempfile.tempdir = tempfile.tempdir, scratch
    try:
        if mode == "series":
            return _unscored(partial(_fit_or_resume, table, **reading), labels, progress)
        scored = compare_cases(table, labels, progress=progress, **reading)
        return [Fitted(row["model"], scored.surrogates[row["model"]], row) for row in scored["models"]]
    finally:
        tempfile.tempdir = usual


def report(series: Series, folder: Path, label: str, progress: Progress) -> None:
    name, options = split_inline(label)
    given: dict[str, Any] = dict(options)
    pipeline.run(series, folder, name, progress=progress, **given)


def _unscored(fit_one: Callable[..., Any], labels: Sequence[str], progress: Progress) -> list[Fitted]:
    fits = []
    for label in labels:
        name, options = split_inline(label)
        surrogate = fit_one(name, progress=progress, **options)
        fits.append(Fitted(label, surrogate, {"fit_seconds": surrogate.provenance["fit_seconds"]}))
        if progress.cancelled:
            break
    return fits


def _fit_or_resume(table: CaseTable, name: str, progress: Progress, **options: Any) -> DesignSurrogate:
    key = hashlib.sha256(ascii((table.path, name, sorted(options.items()))).encode()).hexdigest()[:16]
    checkpoint = home() / "checkpoints" / f"{key}.checkpoint"
    with suppress(OSError):
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
    kept = checkpoint if os.access(checkpoint.parent, os.W_OK) else None
    attempt = partial(fit_cases, table, name, checkpoint=kept, progress=progress, **options)
    try:
        return attempt()
    except StaleCheckpoint:  # the cases have changed since
        checkpoint.unlink()
    return attempt()
