"""The questions that opening, saving and exporting ask before the workbench does them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QWidget

from hpst_desktop.data.arrays import Array
from hpst_desktop.errors import InputError
from hpst_desktop.host import host
from hpst_desktop.options import grid_shape
from hpst_desktop.plugin.records import Writer
from hpst_desktop.qt.dialogs import ask_for_text, ask_to_open, ask_to_save, confirm
from hpst_desktop.qt.import_dialog import ImportDialog
from hpst_desktop.reading import Source
from hpst_desktop.settings import load_settings
from hpst_desktop.workbench import exports
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.items import MODEL_SUFFIX
from hpst_desktop.workbench.predictions import Model, Predicted
from hpst_desktop.workbench.preview import as_one_source, wants_options
from hpst_desktop.workbench.recent import settled
from hpst_desktop.workbench.sessions import Session
from hpst_desktop.workbench.workspace import SUFFIX

_WORKSPACES, _MODELS = f"HPST workspace (*{SUFFIX})", "HPST model (*.hpst)"


class FileActions:
    def __init__(self, parent: QWidget, bench: Workbench, session: Session) -> None:
        self._parent, self._bench, self._session = parent, bench, session

    def open(self, source: Source, options: Mapping[str, Any] | None = None, step: int | None = None) -> None:
        """Data, a workspace or a model. Where the data leaves a doubt that an option settles, the user is asked."""
        suffix = Path(source).suffix.lower() if isinstance(source, str | Path) else ""
        if isinstance(source, str | Path) and suffix == SUFFIX:
            self._session.open(Path(source).expanduser())
        elif isinstance(source, str | Path) and suffix == MODEL_SUFFIX:
            self._bench.open_model(Path(source).expanduser(), self.predict_elsewhere)
        else:
            self._bench.open(source, options, step, partial(self._refused, source, options or {}))

    def open_again(self, source: str) -> None:
        """With the options that it was last read with."""
        self.open(source, load_settings().recent.get(source))

    def open_dropped(self, paths: Sequence[Path]) -> None:
        for source in as_one_source(paths):
            self.open(source)

    def choose_file(self) -> None:
        if path := ask_to_open(self._parent, "Open a result, a table of cases, a workspace or a model"):
            self.open(path)

    def choose_folder(self) -> None:
        if path := ask_to_open(self._parent, "Open a case, or a folder of frames", folder=True):
            self.open(path)

    def choose_import(self) -> None:
        if path := ask_to_open(self._parent, "Import"):
            self._import(str(path), {})

    def reopen(self) -> None:
        root = self._bench.chosen.root
        if not isinstance(root.source, str):
            raise InputError("this data came from Python, and was read there")
        self._import(root.source, root.options)

    def close_item(self) -> None:
        item = self._bench.chosen
        fits = sum(isinstance(member, Predicted) and member.is_fit for member in self._bench.family(item))
        if not fits or confirm(self._parent, f"Close {item.name}, and lose {fits} fitted model{'s' * (fits > 1)}?"):
            self._bench.remove(item)

    def save_workspace(self, *, ask: bool = False) -> None:
        path = None if ask else self._session.path
        if path := path or ask_to_save(self._parent, "Save the workspace", self._named(SUFFIX), _WORKSPACES):
            self._session.save(path)

    def export_data(self) -> None:
        self._export("data", ".vtu", _formats(series=False), exports.export_data)

    def export_series(self) -> None:
        self._export("every step", ".pvd", _formats(series=True), exports.export_series)

    def export_picture(self, pixels: Callable[[], Array]) -> None:
        self._export(
            "the picture", ".png", "PNG (*.png)", lambda bench, path: exports.export_picture(bench, path, pixels())
        )

    def export_animation(self) -> None:
        self._export("an animation", ".gif", "GIF (*.gif)", exports.export_animation)

    def export_model(self) -> None:
        self._export("the model", MODEL_SUFFIX, _MODELS, exports.export_model)

    def export_report(self, label: Callable[[], str]) -> None:
        chosen = model.fitted.label if (model := self._bench.model) else label()
        self._export("a report", ".html", "Report (*.html)", partial(exports.export_report, label=chosen))

    def open_model(self) -> None:
        if path := ask_to_open(self._parent, "Predict with a saved model", _MODELS):
            self._bench.open_model(path, self.predict_elsewhere, here=True)

    def predict_on_grid(self) -> None:
        if model := self._bench.model:
            example = "200x100" if model.fitted.surrogate.space.frame.dimension == 2 else "60x40x40"
            if text := ask_for_text(self._parent, "Predict on a grid", "Points along each axis", example):
                self._bench.predict(model, self._bench.fit_data, self._bench.viewer.step, grid_shape(text))

    def predict_elsewhere(self, model: Model | None = None) -> None:
        model = model or self._bench.model
        if model and (path := ask_to_open(self._parent, f"Choose the mesh for {model.fitted.label} to predict on")):
            self._bench.predict_at(model, path)

    def _refused(self, source: Source, options: Mapping[str, Any], error: Exception) -> None:
        if isinstance(source, str | Path) and wants_options(error):
            self._import(settled(source), options)
        else:
            self._bench.jobs.report(error)

    def _import(self, source: str, options: Mapping[str, Any]) -> None:
        ImportDialog(self._parent, self._bench, source, options).open()

    def _export(self, what: str, suffix: str, kinds: str, export: Callable[..., Any]) -> None:
        if path := ask_to_save(self._parent, f"Export {what}", self._named(suffix), kinds):
            export(self._bench, path)

    def _named(self, suffix: str) -> str:
        """A name that is never the input's own."""
        item = self._bench.chosen
        parts = Path(item.root.name).stem, item.name.partition(":")[0] if item.parent else "hpst"
        return re.sub(r"[^\w-]+", "_", "_".join(parts)).strip("_") + suffix


def _formats(*, series: bool) -> str:
    writers = [writer for writer in host().records(Writer).values() if writer.series or not series]
    summaries = [re.sub(r"[();]", "", writer.summary) for writer in writers]
    return ";;".join(f"{text} (*{' *'.join(x.suffixes)})" for text, x in zip(summaries, writers, strict=True))
