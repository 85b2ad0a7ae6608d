"""The `.hpstw` file: a zip of one JSON description, the fitted models, and their held-out masks.

It names its data and its analyses, and holds neither code nor pickles. Opening one loads no plugin.
"""

import json
import os
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from hpst_desktop.errors import HpstError, InputError
from hpst_desktop.formatting import plain
from hpst_desktop.learning.model_file import load_model
from hpst_desktop.options import build, describe
from hpst_desktop.scenes.camera import Camera
from hpst_desktop.scenes.look import Look
from hpst_desktop.staging import staged
from hpst_desktop.workbench.frames import Outlook
from hpst_desktop.workbench.items import Analysed, Item, Opened, Swapped
from hpst_desktop.workbench.predictions import Designed, Model, Predicted
from hpst_desktop.workbench.tasks import Fitted, Mode
from hpst_desktop.writing import write

FORMAT_VERSION = 1
SUFFIX = ".hpstw"
_DESCRIPTION = "workspace.json"


@dataclass(frozen=True, eq=False)
class Workspace:
    items: Sequence[Item]  # each after all that it is made from
    outlooks: Mapping[Item, Outlook]
    chosen: Item | None


def save_workspace(workspace: Workspace, path: Path) -> None:
    places = {item: index for index, item in enumerate(workspace.items)}
    models = list(dict.fromkeys(item.model for item in workspace.items if isinstance(item, Predicted)))
    description = {
        "format": FORMAT_VERSION,
        "items": [
            _described(item, workspace, places, models, path) | {"scales": dict(item.scales.held)}
            for item in workspace.items
        ],
        "models": [
            {"label": x.fitted.label, "scores": x.fitted.scores, "step": x.step, "mode": x.mode, "file": x.file}
            | {"data": places.get(x.data) if x.data else None}
            for x in models
        ],
        "chosen": places.get(workspace.chosen) if workspace.chosen else None,
    }
    with tempfile.TemporaryDirectory() as folder, staged(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(_DESCRIPTION, json.dumps(plain(description), indent=1))
        for index, model in enumerate(models):
            archive.write(model.fitted.surrogate.save(Path(folder) / "model.hpst"), f"models/{index}.hpst")
            if model.fitted.held_out is not None:
                archive.writestr(f"models/{index}.held_out", model.fitted.held_out.tobytes(), zipfile.ZIP_DEFLATED)


def load_workspace(path: Path) -> Workspace:
    """No data is read yet, so a data set that has gone costs only its own pictures, and no model."""
    try:
        with zipfile.ZipFile(path) as archive:
            description = json.loads(archive.read(_DESCRIPTION))
            if (version := int(description["format"])) > FORMAT_VERSION:
                raise InputError(f"workspace format {version} needs a newer release of HPST Desktop")
            return _restored(description, archive, path.absolute().parent)
    except HpstError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError:
        raise
    except Exception as error:
        raise InputError(f"{path}: this is not an HPST workspace, or it is damaged") from error


def _described(
    item: Item, workspace: Workspace, places: Mapping[Item, int], models: list[Model], path: Path
) -> dict[str, Any]:
    if isinstance(item, Analysed):
        own: dict[str, Any] = {"using": item.using, "options": item.options, "only_step": item.only_step}
        own |= {"inputs": {name: places[other] for name, other in item.inputs.items()}} if item.inputs else {}
        return {"kind": "analysed", "parent": places[item.parent], **own}
    if isinstance(item, Predicted):
        own = {"model": models.index(item.model), "step": item.step, "grid": item.grid}
        own |= {"parameters": item.parameters, "follows": item.follows} if isinstance(item, Designed) else {}
        return {"kind": "predicted", "parent": places[item.parent], **own}
    if isinstance(item, Swapped):
        return {"kind": "swapped", "parent": places[item.parent], "field": item.name}
    assert isinstance(item, Opened)
    source, relative = item.source if isinstance(item.source, str) else str(_written(item, path)), None
    with suppress(ValueError):  # it is on another drive
        relative = Path(os.path.relpath(source, path.parent)).as_posix() if Path(source).is_absolute() else None
    outlook = workspace.outlooks.get(item, Outlook())
    look = replace(outlook.look, camera=outlook.camera.numbers if outlook.camera else ())
    view = {name: getattr(outlook, name) for name in ("step", "probe", "line", "side_by_side")} | {"look": asdict(look)}
    return {"kind": "opened", "source": source, "relative": relative, "options": item.options, "view": view}


def _written(item: Opened, path: Path) -> Path:
    """Data that came from Python has no file, so it gets one beside the workspace."""
    target = path.absolute().with_name(f"{path.stem}_data") / f"{item.token}.{'pvd' if item.steps[1:] else 'vtm'}"
    return target if target.exists() else write(item.opened(), target)


def _restored(description: Mapping[str, Any], archive: zipfile.ZipFile, folder: Path) -> Workspace:
    items: list[Item] = []
    outlooks: dict[Item, Outlook] = {}
    models: dict[int, Model] = {}
    for entry in description["items"]:
        if entry["kind"] == "opened":
            items.append(Opened(_source(entry, folder), entry["options"]))
            outlooks[items[-1]] = _outlook(entry["view"])
        elif entry["kind"] == "analysed":
            only_step = None if entry["only_step"] is None else int(entry["only_step"])
            options = entry["options"] | {name: items[place] for name, place in entry.get("inputs", {}).items()}
            items.append(Analysed(items[entry["parent"]], str(entry["using"]), options, only_step))
        elif entry["kind"] == "swapped":
            items.append(Swapped(items[entry["parent"]], str(entry["field"])))
        else:
            if (index := int(entry["model"])) not in models:
                models[index] = _model(description["models"][index], archive, f"models/{index}", items)
            made_of = items[entry["parent"]], models[index], int(entry["step"])
            if "parameters" in entry:
                items.append(Designed(*made_of, entry["parameters"], bool(entry["follows"])))
            else:
                items.append(Predicted(*made_of, list(map(int, entry["grid"]))))
        for name, (colours, limits) in entry["scales"].items():
            checked = build(Look, {"colours": colours, "limits": limits})
            items[-1].scales.held[name] = checked.colours, (checked.limits[0], checked.limits[1])
    return Workspace(items, outlooks, None if description["chosen"] is None else items[description["chosen"]])


def _source(entry: Mapping[str, Any], folder: Path) -> str:
    """The data beside the workspace goes first, so that a folder that holds both can be moved or shared."""
    if entry["relative"]:
        beside = Path(os.path.normpath(folder / entry["relative"]))
        if beside.exists() or next(beside.parent.glob(beside.name), None):
            return str(beside)
    return str(entry["source"])


def _outlook(view: Mapping[str, Any]) -> Outlook:
    look = build(Look, {name: value for name, value in view["look"].items() if name in describe(Look)})
    camera = Camera.from_numbers(look.camera) if look.camera else None
    probe, line = (
        None if view[name] is None else np.array(view[name], float).reshape(shape)
        for name, shape in (("probe", (3,)), ("line", (2, 3)))
    )
    return Outlook(int(view["step"]), replace(look, camera=()), camera, probe, line, bool(view["side_by_side"]))


def _model(entry: Mapping[str, Any], archive: zipfile.ZipFile, stem: str, items: Sequence[Item]) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        surrogate = replace(load_model(archive.extract(f"{stem}.hpst", folder)), files=())
    mask = f"{stem}.held_out"
    held_out = np.frombuffer(archive.read(mask), np.uint8) > 0 if mask in archive.namelist() else None
    scores = {str(name): np.nan if x is None else float(x) for name, x in entry["scores"].items() if name != "model"}
    mode = get_args(Mode)[get_args(Mode).index(entry["mode"])]
    data, file = None if entry["data"] is None else items[entry["data"]], entry["file"] and Path(entry["file"])
    return Model(Fitted(str(entry["label"]), surrogate, scores, held_out), data, int(entry["step"]), mode, file)
