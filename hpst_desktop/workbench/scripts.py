"""Each action as commands and as Python. Text from the user is always quoted."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from hpst_desktop.data.arrays import Array
from hpst_desktop.host import host
from hpst_desktop.options import describe
from hpst_desktop.plugin import records
from hpst_desktop.scenes.look import Look
from hpst_desktop.workbench.items import Analysed, Item, Opened
from hpst_desktop.workbench.predictions import Model, Predicted
from hpst_desktop.workbench.recipes import Recipe, flags, keywords, model_options
from hpst_desktop.workbench.shells import SHELLS, USUAL_SHELL
from hpst_desktop.workbench.tasks import Mode


class Script:
    """Each method adds an action, after all that the action needs."""

    def __init__(self, title: str) -> None:
        self.title, self._recipe = title, Recipe()
        self._plugins = [plugin.place for plugin in host().loaded.values() if plugin.origin == "file"]

    def commands(self, shell: str = USUAL_SHELL) -> str:
        if self._recipe.needs_python:  # -P keeps the working folder, which may be a stranger's, off the import path
            return SHELLS[shell]([[sys.executable, "-P", "-c", self.python()]])
        loading = [f"--plugin={path}" for path in self._plugins]
        return SHELLS[shell]([["hpst", *loading, *words] for words in self._recipe.commands])

    def python(self) -> str:
        loading = (f"hpst.load_plugin({path!r})" for path in self._plugins)
        return "\n".join(["import hpst_desktop as hpst", *loading, "", *self._recipe.statements])

    def open(self, item: Item) -> Self:
        words, series = self._recipe.source(item, item.steps[-1] if item.root.table else None)
        return self._add(["info", *words], f"print(hpst.info({series}))")

    def analyse(self, item: Analysed, step: int) -> Self:
        words, expression = self._recipe.derived(item, step)
        return self._add(words, f"result = {expression}", "print(result.numbers)")

    def fit(self, data: Item, step: int, labels: Sequence[str], mode: Mode) -> Self:
        for label in labels:
            self._recipe.fit(data, step, label, mode)
        return self

    def tool(self, name: str, options: Mapping[str, Any]) -> Self:
        words = [name, *flags(host().find(records.Tool, name).options, options)]
        if name == "prove":
            return self._add(words, f"print(hpst.prove({keywords(options)[2:]}).numbers)")
        importing = "from hpst_desktop.analysis import run_tool"
        return self._add(words, importing, f"print(run_tool({name!r}{keywords(options)}).numbers)")

    def write(self, item: Item, step: int | None, path: Path) -> Self:
        """One step with the default analysis, or with no step, the whole series as it is."""
        if isinstance(item, Analysed | Predicted):
            words, expression = self._recipe.derived(item, step)
        else:
            source, series = self._recipe.source(item, step)
            words = ["convert" if step is None else "analyze", *source]
            expression = series if step is None else f"hpst.analyze({series})"
        return self._add([*words, f"--output={path}"], f"hpst.write({expression}, {str(path)!r})")

    def save_model(self, model: Model, path: Path) -> Self:
        self._recipe.needs_python |= model.data is None
        self._recipe.state(f"{self._recipe.model(model, str(path)).expression}.save({str(path)!r})")
        return self

    def render(self, item: Item, step: int | None, look: Look, path: Path, width: int) -> Self:
        words, series = self._recipe.source(item, step)
        look = look if isinstance(item, Opened) else replace(look, patches=())  # the files between hold none
        given = {name: x for name, option in describe(Look).items() if (x := getattr(look, name)) != option.default}
        words = ["render", *words, *flags(Look, given), f"--width={width}", f"--output={path}"]
        return self._add(words, f"hpst.render({series}, {str(path)!r}, width={width}{keywords(given)})")

    def report(self, data: Item, step: int, label: str, folder: Path) -> Self:
        (words, series), (name, own, options) = self._recipe.source(data, step), model_options(label, records.Model)
        words = ["run", *words, f"--model={name}", *own, f"--output={folder}"]
        return self._add(words, f"hpst.run({series}, {str(folder)!r}, {name!r}{keywords(options)})")

    def probe(self, item: Item, step: int, name: str, point: Array) -> Self:
        flow = self._recipe.source(item, step).expression
        return self._sample("value_near", f"print(value_near({flow}, {name!r}, {point.tolist()}))")

    def history(self, item: Item, name: str, point: Array) -> Self:
        series = self._recipe.source(item, None).expression
        values = f"values = [value_near(flow, {name!r}, {point.tolist()}) for flow in {series}]"
        return self._sample("value_near", values, f"for row in zip({series}.times, values): print(*row)")

    def line(self, item: Item, step: int, look: Look, ends: Array) -> Self:
        flow = self._recipe.source(item, step).expression
        cut = "" if look.slice_at is None else keywords({"slice": look.slice, "slice_at": look.slice_at})
        values = f"distance, values = values_along({flow}, {look.field!r}, {ends.tolist()}{cut})"
        return self._sample("values_along", values, "for row in zip(distance, values): print(*row)")

    def new_plugin(self, name: str) -> Self:
        importing = "from hpst_desktop.extensions.managing import new_plugin"
        return self._add(["plugins", "new", name], importing, f"new_plugin({name!r})")

    def switch_plugin(self, name: str, *, on: bool) -> Self:
        importing = "from hpst_desktop.extensions.managing import switch_plugin"
        return self._add(["plugins", "on" if on else "off", name], importing, f"switch_plugin({name!r}, on={on})")

    def check_plugin(self, name: str) -> Self:
        importing = "from hpst_desktop.extensions.checking import check_plugin"
        return self._add(["plugins", "check", name], importing, f"print(check_plugin({name!r}).numbers)")

    def _sample(self, function: str, *statements: str) -> Self:
        self._recipe.needs_python = True
        self._recipe.state(f"from hpst_desktop.scenes.sampling import {function}", *statements)
        return self

    def _add(self, words: list[str], *statements: str) -> Self:
        self._recipe.add(words, *statements)
        return self


def predicting(item: Predicted, step: int) -> Script:
    return Script(f"Predict with {item.name}").write(item, item.nearest_step(step), Path("prediction.vtu"))
