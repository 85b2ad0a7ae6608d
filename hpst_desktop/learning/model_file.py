"""Save and open the `.hpst` file of a model."""

import os
from dataclasses import asdict
from pathlib import Path

import numpy as np

from hpst_desktop.data.frame import Frame
from hpst_desktop.data.units import Units
from hpst_desktop.designs.model_file import DESIGN, restore_design
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.errors import InputError
from hpst_desktop.learning.container import as_damage, read_container, write_container
from hpst_desktop.learning.samples import Space
from hpst_desktop.learning.surrogate import Surrogate

_BODIES = "hpst.bodies"
_SPACE_ARRAYS = ("low", "high", "centre", "scale")


def save_model(surrogate: Surrogate, path: str | os.PathLike[str]) -> Path:
    space, target = surrogate.space, Path(path).expanduser()
    description = {
        "model": surrogate.model,
        "options": dict(surrogate.options),
        "location": surrogate.location,
        "provenance": dict(surrogate.provenance),
        "dimension": space.frame.dimension,
        "axes": space.frame.axes.tolist(),
        "units": asdict(space.units),
        **{name: getattr(space, name).tolist() for name in _SPACE_ARRAYS},
    }
    write_container(target, description, {**surrogate.arrays, _BODIES: surrogate.bodies}, surrogate.files)
    return target


def load_model(path: str | os.PathLike[str]) -> Surrogate | DesignSurrogate:
    """Open a saved model, of one flow or of a table of cases."""
    source = Path(path).expanduser()
    stored, arrays = read_container(source)
    with as_damage(source):
        if stored.get("kind") == DESIGN:
            return restore_design(stored, arrays, source)
        frame = Frame(stored["dimension"], np.array(stored["axes"]))
        space = Space(frame, Units(**stored["units"]), *(np.array(stored[name]) for name in _SPACE_ARRAYS))
        bodies, provenance = arrays.pop(_BODIES), stored["provenance"]
        return Surrogate(
            stored["model"], stored["options"], arrays, space, stored["location"], bodies, provenance, (source,)
        )


def load_flow_model(path: str | os.PathLike[str]) -> Surrogate:
    """Open a saved model of one flow."""
    model = load_model(path)
    if isinstance(model, DesignSurrogate):
        raise InputError(f"{path} models many cases; make a flow of it with `hpst predict`, and use that")
    return model
