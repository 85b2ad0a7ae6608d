"""Fit a model to a table of cases."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.designs.store import Store, stored
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.designs.table import CaseTable, read_cases
from hpst_desktop.errors import InputError
from hpst_desktop.host import host
from hpst_desktop.learning.container import read_container, write_container
from hpst_desktop.learning.fitted import run_fit
from hpst_desktop.options import build, describe
from hpst_desktop.plugin.designs import Checkpoint
from hpst_desktop.plugin.records import DesignModel
from hpst_desktop.progress import Progress

DEFAULT_DESIGN_MODEL = "design-gnn"


class StaleCheckpoint(InputError):
    """A checkpoint that another fit left."""


def fit_cases(
    table: str | os.PathLike[str] | CaseTable,
    model: str = DEFAULT_DESIGN_MODEL,
    *,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> DesignSurrogate:
    """Fit to every case of the table. The options are the model's, and those of reading.

    The fit saves its state in the file `checkpoint` as it goes, resumes from it, and removes it once it is done.
    Ctrl-C ends training early and returns the model so far.
    """
    record, progress = host().find(DesignModel, model), progress or Progress()
    reading = reading_options(options)
    settings: Any = build(record.options, options)
    with stored(read_cases(table), reading, progress) as store:
        return fit_store(store, record, settings, progress, Path(checkpoint).expanduser() if checkpoint else None)


def reading_options(options: dict[str, Any]) -> dict[str, Any]:
    """Takes them out of `options`."""
    return {name: options.pop(name) for name in describe(ReadOptions) if name in options}


def fit_store(
    store: Store, record: DesignModel, options: Any, progress: Progress, checkpoint: Path | None = None
) -> DesignSurrogate:
    space = store.fitted_space()
    bounded = {len(case.shape.faces) > 0 for case in store}
    if len(bounded) > 1:
        raise InputError(f"{store.table.path}: some cases have cells and some are bare points")
    identity = {"cases": store.digest, "model": record.name, "options": {**asdict(options), "device": None}}
    saved = _checkpoint(checkpoint, json.loads(json.dumps(identity)), store.files)
    arrays, provenance = run_fit(record, replace(store, space=space), options, progress, checkpoint=saved)
    if checkpoint and not progress.cancelled:
        checkpoint.unlink(missing_ok=True)
    about = {"source": store.table.path.name, "cases": len(store), "sees_boundaries": bounded == {True}}
    return DesignSurrogate(
        model=record.name,
        options=asdict(options),
        arrays=arrays,
        space=space,
        location=store.first.location,
        mesh=store.first.mesh if store.shared_mesh else None,
        provenance={**about, "resumed": bool(saved.arrays), **provenance},
        files=store.files,
    )


def _checkpoint(path: Path | None, identity: Mapping[str, Any], inputs: tuple[Path, ...]) -> Checkpoint:
    if path is None:
        return Checkpoint({}, lambda _: None)
    arrays: Mapping[str, Array] = {}
    if path.exists():
        description, arrays = read_container(path)
        if description != {"kind": "checkpoint", **identity}:
            raise StaleCheckpoint(f"{path}: this is the checkpoint of other cases or options; remove it to start anew")
    return Checkpoint(arrays, lambda state: write_container(path, {"kind": "checkpoint", **identity}, state, inputs))
