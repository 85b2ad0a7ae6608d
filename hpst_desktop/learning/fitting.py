"""Fit a model to a source."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.analysis import prove
from hpst_desktop.errors import PluginError, unknown
from hpst_desktop.host import host
from hpst_desktop.learning.bodies import body_markers
from hpst_desktop.learning.fitted import run_fit
from hpst_desktop.learning.samples import Samples
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.options import build
from hpst_desktop.plugin.records import Model, Tool
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series

DEFAULT_MODEL = "stream-gnn"


def fit(
    source: Source,
    model: str = DEFAULT_MODEL,
    *,
    preset: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Surrogate:
    """Fit to the valid samples. A series, or a table with a time column, gives a time-dependent model.

    Ctrl-C ends training early and returns the best model so far.
    """
    record = host().find(Model, model)
    settings = model_options(record, {"preset": preset, **options})
    return fit_samples(Samples.of(read_series(source)), record, settings, progress or Progress())


def model_options(record: Model, given: Mapping[str, Any]) -> Any:
    """The model's options: its defaults, then those of `given["preset"]`, then the rest of `given`."""
    options = dict(given)
    preset = options.pop("preset", None)
    if preset and preset not in record.presets:
        raise unknown(f"{record.name} preset", preset, record.presets)
    return build(record.options, {**record.presets.get(preset, {}), **options})


def fit_samples(samples: Samples, record: Model, options: Any, progress: Progress) -> Surrogate:
    space = samples.space()
    proved = not record.baseline and _theorems_hold()
    arrays, provenance = run_fit(record, samples.training(space), options, progress)
    if samples.share < 1:
        note = f"The series is long, so {samples.share:.1%} of its samples were used, at the same places in each step."
        provenance["note"] = "\n".join(filter(None, [provenance.get("note"), note]))
    origin = samples.last.origin
    about = {"source": Path(origin.source).name, "samples": len(samples), "theorems_proved": proved}
    markers = body_markers(samples.last)
    places = np.insert(space.frame.to_local(markers[:, :3], 3), 3, 0, axis=1)
    return Surrogate(
        model=record.name,
        options=asdict(options),
        arrays=arrays,
        space=space,
        location=samples.last.location,
        bodies=np.column_stack([space.scaled(places)[:, : space.frame.dimension], markers[:, 3]]),
        provenance=about | provenance,
        files=origin.files,
    )


def _theorems_hold() -> bool:
    """Check the identities before training, as the HPST method asks. False if there is no prover."""
    if "prove" not in host().records(Tool):
        return False
    if prove().exit_code:
        raise PluginError("the prover could not prove its theorems; `hpst prove` shows which")
    return True
