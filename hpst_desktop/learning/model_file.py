"""The `.hpst` file: safetensors arrays and a JSON description. Opening one runs no code."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.frame import Frame
from hpst_desktop.data.units import Units
from hpst_desktop.errors import InputError
from hpst_desktop.learning.samples import Space
from hpst_desktop.learning.surrogate import Surrogate
from hpst_desktop.staging import staged

FORMAT_VERSION = 1
_BODIES = "hpst.bodies"
_SPACE_ARRAYS = ("low", "high", "centre", "scale")


def save_model(surrogate: Surrogate, path: str | os.PathLike[str]) -> Path:
    space, target = surrogate.space, Path(path).expanduser()
    description = json.dumps(
        {
            "model": surrogate.model,
            "options": dict(surrogate.options),
            "location": surrogate.location,
            "provenance": dict(surrogate.provenance),
            "dimension": space.frame.dimension,
            "axes": space.frame.axes.tolist(),
            "units": asdict(space.units),
            **{name: getattr(space, name).tolist() for name in _SPACE_ARRAYS},
        }
    )
    arrays = {
        name: np.asarray(values, order="C") for name, values in {**surrogate.arrays, _BODIES: surrogate.bodies}.items()
    }
    metadata = {
        "hpst_format": str(FORMAT_VERSION),
        "description": description,
        "sha256": _digest(description, arrays),
    }
    with staged(target, surrogate.files) as temporary:
        temporary.write_bytes(save(arrays, metadata))
    return target


def load_model(path: str | os.PathLike[str]) -> Surrogate:
    """Open a saved model."""
    source = Path(path).expanduser()
    if not source.is_file():
        raise InputError(f"{source}: no such model file")
    try:
        with safe_open(source, "numpy") as file:
            metadata = file.metadata() or {}
            version = int(metadata["hpst_format"])
            if version > FORMAT_VERSION:
                raise InputError(f"{source}: model format {version} needs a newer release of HPST Desktop")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
        if metadata["sha256"] != _digest(metadata["description"], arrays):
            raise InputError(f"{source}: the model file is damaged: its checksum does not match")
        stored = json.loads(metadata["description"])
        frame = Frame(stored["dimension"], np.array(stored["axes"]))
        space = Space(frame, Units(**stored["units"]), *(np.array(stored[name]) for name in _SPACE_ARRAYS))
        bodies, provenance = arrays.pop(_BODIES), stored["provenance"]
        return Surrogate(
            stored["model"], stored["options"], arrays, space, stored["location"], bodies, provenance, (source,)
        )
    except InputError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{source}: this is not an HPST model file, or it is damaged") from error


def _digest(description: str, arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(description.encode())
    for name, values in sorted(arrays.items()):
        digest.update(f"{name}{values.dtype.str}{values.shape}".encode())
        digest.update(values.tobytes())
    return digest.hexdigest()
