"""ParaView's indexes of time steps: .pvd, and JSON .series files."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hpst_desktop.plugin import Flow, InputError, ReadOptions, Series, flow_from_blocks, leaves
from hpst_io import vtk_legacy, vtk_xml
from hpst_io.files import existing, with_files


def read(path: Path, options: ReadOptions) -> Series:
    if path.suffix.lower() == ".series":
        entries = [(entry["time"], entry["name"]) for entry in json.loads(path.read_bytes())["files"]]
    else:
        entries = [(item.get("timestep", 0), item.attrib["file"]) for item in ElementTree.parse(path).iter("DataSet")]
    parts: dict[float, list[Path]] = defaultdict(list)
    for time, name in entries:
        if (part := path.parent / name.replace("\\", "/")) not in parts[float(time)]:
            parts[float(time)].append(part)
    times, files = sorted(parts), [part for step in parts.values() for part in step]

    def load(step: int) -> Flow:
        loaded = {part.stem: _load(existing(part)) for part in parts[times[step]]}
        blocks = [block for name, (dataset, _) in loaded.items() for block in leaves(dataset, name)]
        pieces = [piece for _, found in loaded.values() for piece in found]
        return with_files(flow_from_blocks(blocks, options), [*files, *pieces])

    return Series(times, load)


def _load(part: Path) -> tuple[Any, list[Path]]:
    try:
        return (vtk_legacy.load(part), []) if part.suffix.lower() == ".vtk" else vtk_xml.load(part)
    except InputError as error:
        raise InputError(f"{part.name}: {error}") from error
