"""Save and open the `.hpst` file of a model."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.frame import Frame
from hpst_desktop.data.units import Units
from hpst_desktop.designs.model_file import DESIGN, design_fields, design_parts
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.errors import InputError
from hpst_desktop.learning.container import as_damage, read_container, write_container
from hpst_desktop.learning.fitted import FittedModel
from hpst_desktop.learning.samples import Space
from hpst_desktop.learning.surrogate import Surrogate

_COMMON = ("model", "options", "location", "provenance")
_BODIES = "hpst.bodies"
_SPACE_ARRAYS = ("low", "high", "centre", "scale")


def save_model(fitted: FittedModel, path: str | os.PathLike[str]) -> Path:
    assert isinstance(fitted, Surrogate | DesignSurrogate)
    description, arrays = _flow_parts(fitted) if isinstance(fitted, Surrogate) else design_parts(fitted)
    description |= {name: getattr(fitted, name) for name in _COMMON}
    description |= {"axes": fitted.space.frame.axes.tolist(), "units": asdict(fitted.space.units)}
    target = Path(path).expanduser()
    write_container(target, description, {**fitted.arrays, **arrays}, fitted.files)
    return target


def load_model(path: str | os.PathLike[str]) -> Surrogate | DesignSurrogate:
    """Open a saved model, of one flow or of a table of cases."""
    source = Path(path).expanduser()
    stored, arrays = read_container(source)
    with as_damage(source):
        common: dict[str, Any] = {"files": (source,), **{name: stored[name] for name in _COMMON}}
        axes, units = np.array(stored["axes"]), Units(**stored["units"])
        if stored.get("kind") == DESIGN:
            return DesignSurrogate(**common, **design_fields(stored, arrays, axes, units))
        return Surrogate(**common, **_flow_fields(stored, arrays, axes, units))


def load_flow_model(path: str | os.PathLike[str]) -> Surrogate:
    """Open a saved model of one flow."""
    model = load_model(path)
    if isinstance(model, DesignSurrogate):
        raise InputError(f"{path} models many cases; make a flow of it with `hpst predict`, and use that")
    return model


def _flow_parts(surrogate: Surrogate) -> tuple[dict[str, Any], dict[str, Array]]:
    space = surrogate.space
    description = {"dimension": space.frame.dimension, **{x: getattr(space, x).tolist() for x in _SPACE_ARRAYS}}
    return description, {_BODIES: surrogate.bodies}


def _flow_fields(stored: Mapping[str, Any], arrays: dict[str, Array], axes: Array, units: Units) -> dict[str, Any]:
    space = Space(Frame(stored["dimension"], axes), units, *(np.array(stored[name]) for name in _SPACE_ARRAYS))
    return {"space": space, "bodies": arrays.pop(_BODIES), "arrays": arrays}
