"""What a `.hpst` file is made of: safetensors arrays, a JSON description and a checksum. Opening one runs no code."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from hpst_desktop.data.arrays import Array
from hpst_desktop.errors import InputError
from hpst_desktop.staging import staged

FORMAT_VERSION = 1


def write_container(
    target: Path, description: Mapping[str, Any], arrays: Mapping[str, Array], inputs: Iterable[Path]
) -> None:
    text, ordered = json.dumps(description), {name: np.asarray(values, order="C") for name, values in arrays.items()}
    metadata = {"hpst_format": str(FORMAT_VERSION), "description": text, "sha256": _digest(text, ordered)}
    with staged(target, inputs) as temporary:
        temporary.write_bytes(save(ordered, metadata))


def read_container(source: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    if not source.is_file():
        raise InputError(f"{source}: no such model file")
    with as_damage(source):
        with safe_open(source, "numpy") as file:
            metadata = file.metadata() or {}
            version = int(metadata["hpst_format"])
            if version > FORMAT_VERSION:
                raise InputError(f"{source}: model format {version} needs a newer release of HPST Desktop")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
        if metadata["sha256"] != _digest(metadata["description"], arrays):
            raise InputError(f"{source}: the model file is damaged: its checksum does not match")
        return dict(json.loads(metadata["description"])), arrays


@contextmanager
def as_damage(source: Path) -> Iterator[None]:
    """Say that the file is damaged if what it holds does not have the expected form."""
    try:
        yield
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
