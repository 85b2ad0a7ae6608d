"""Each action as command lines and as Python. Text from the user is always quoted."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.host import host
from hpst_desktop.options import describe, split_inline
from hpst_desktop.plugin.records import Analysis, DesignModel, Model, Tool
from hpst_desktop.scenes.look import Look
from hpst_desktop.workbench import items
from hpst_desktop.workbench.items import Analysed, Designed, Item, Opened, Predicted, Swapped
from hpst_desktop.workbench.tasks import Mode


@dataclass
class Script:
    """Built by the methods, which add what an action needs before the action itself."""

    title: str
    commands: list[list[str]] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    plugins: list[str] = field(default_factory=lambda: [x.place for x in host().loaded.values() if x.origin == "file"])
    _names: dict[str, str] = field(default_factory=dict)  # of the data sets' variables
    _python_only: bool = False

    @property
    def shell(self) -> str:
        if self._python_only:
            return "# No command does this. Copy it as Python."
        loading = [f"--plugin={path}" for path in self.plugins]
        return " &&\n".join(shlex.join(["hpst", *loading, *words]) for words in self.commands)

    @property
    def python(self) -> str:
        loading = ["from hpst_desktop.host import load_plugin", *(f"load_plugin({path!r})" for path in self.plugins)]
        return "\n".join(["import hpst_desktop as hpst", *(loading if self.plugins else ()), "", *self.statements])

    def open(self, item: Item) -> "Script":
        words, series = self._source(item, item.steps[-1] if item.root.table else None)
        return self._add(["info", *words], f"print(hpst.info({series}))")

    def analyse(self, item: Analysed, step: int) -> "Script":
        words, expression = self._analysis(item, step)
        return self._add(words, f"result = {expression}", "print(result.numbers)")

    def fit(self, data: Item, step: int, labels: Sequence[str], mode: Mode) -> "Script":
        fit = self._fit_table if isinstance(data, Opened) and data.table else self._fit
        for label in labels:
            fit(data, step, label, mode)
        return self

    def tool(self, name: str, options: Mapping[str, Any]) -> "Script":
        words = [name, *_flags(host().find(Tool, name).options, options)]
        if name == "prove":
            return self._add(words, f"print(hpst.prove({_keywords(options)[2:]}).numbers)")
        self._state("from hpst_desktop.analysis import run_tool")
        return self._add(words, f"print(run_tool({name!r}{_keywords(options)}).numbers)")

    def write(self, item: Item, step: int | None, path: Path) -> "Script":
        """One step with the default analysis, or with no step, the whole series as it is."""
        if isinstance(item, Analysed | Predicted):
            words, expression = self._derived(item, step)
        else:
            source, series = self._source(item, step)
            words = ["convert" if step is None else "analyze", *source]
            expression = series if step is None else f"hpst.analyze({series})"
        return self._add([*words, f"--output={path}"], f"hpst.write({expression}, {str(path)!r})")

    def save_model(self, model: items.Model, path: Path) -> "Script":
        self._model(model, str(path))
        self._state(f"model.save({str(path)!r})")
        return self

    def render(self, item: Item, step: int | None, look: Look, path: Path, width: int) -> "Script":
        words, series = self._source(item, step)
        look = look if isinstance(item, Opened) else replace(look, patches=())  # the files between hold none
        given = {name: x for name, option in describe(Look).items() if (x := getattr(look, name)) != option.default}
        words = ["render", *words, *_flags(Look, given), f"--width={width}", f"--output={path}"]
        return self._add(words, f"hpst.render({series}, {str(path)!r}, width={width}{_keywords(given)})")

    def report(self, data: Item, step: int, label: str, folder: Path) -> "Script":
        (words, series), (name, flags, options) = self._source(data, step), _model_options(label, Model)
        words = ["run", *words, f"--model={name}", *flags, f"--output={folder}"]
        return self._add(words, f"hpst.run({series}, {str(folder)!r}, {name!r}{_keywords(options)})")

    def probe(self, item: Item, step: int, name: str, point: Array) -> "Script":
        flow = self._probed(item, step)
        self._state(f"print(value_near({flow}, {name!r}, {point.tolist()}))")
        return self

    def history(self, item: Item, name: str, point: Array) -> "Script":
        series = self._probed(item, None)
        self._state(f"values = [value_near(flow, {name!r}, {point.tolist()}) for flow in {series}]", "print(values)")
        return self

    def line(self, item: Item, step: int, look: Look, ends: Array) -> "Script":
        flow, given = self._probed(item, step), {"slice": look.slice, "slice_at": look.slice_at}
        cut = _keywords(given) if look.slice_at is not None else ""
        self._state(f"distance, values = values_along({flow}, {look.field!r}, {ends.tolist()}{cut})", "print(values)")
        return self

    def new_plugin(self, name: str) -> "Script":
        importing = "from hpst_desktop.extensions.managing import new_plugin"
        return self._add(["plugins", "new", name], importing, f"new_plugin({name!r})")

    def switch_plugin(self, name: str, *, on: bool) -> "Script":
        importing = "from hpst_desktop.extensions.managing import switch_plugin"
        return self._add(["plugins", "on" if on else "off", name], importing, f"switch_plugin({name!r}, on={on})")

    def check_plugin(self, name: str) -> "Script":
        importing = "from hpst_desktop.extensions.checking import check_plugin"
        return self._add(["plugins", "check", name], importing, f"print(check_plugin({name!r}).numbers)")

    def _probed(self, item: Item, step: int | None) -> str:
        self._python_only = True
        self._state("from hpst_desktop.scenes.sampling import value_near, values_along")
        return self._source(item, step)[1]

    def _add(self, words: list[str], *statements: str) -> "Script":
        if words not in self.commands:
            self.commands.append(words)
        self._state(*statements)
        return self

    def _state(self, *statements: str) -> None:
        self.statements += [line for line in statements if line not in self.statements]

    def _source(self, item: Item, step: int | None) -> tuple[list[str], str]:
        """The item's one step or all of them, as a command's words and as an expression."""
        if isinstance(item, Opened):
            return self._opened(item, step)
        if isinstance(item, Swapped):
            words, series = self._source(item.parent, step)
            self._state("from dataclasses import replace")
            swap = f"lambda flow: replace(flow, velocity=flow.require({item.name!r}))"
            self._state(f"swapped = hpst.read_series({series}).map({swap})")
            return [*words, f"--velocity={item.name}"], "swapped"
        assert isinstance(item, Analysed | Predicted)
        step = item.steps[0] if len(item.steps) == 1 else step
        words, expression = self._derived(item, step)
        name = f"{type(item).__name__.lower()}_{len(item.lineage) - 1}"
        file = f"{name}.{'pvd' if step is None else 'vtu'}"
        one_flow = ".flow" if step is not None and isinstance(item, Analysed) else ""
        self._add([*words, f"--output={file}"], f"{name} = {expression}{one_flow}")
        return [file], name

    def _opened(self, item: Opened, step: int | None) -> tuple[list[str], str]:
        """Data that came from Python is DATA, for the user to fill in."""
        name = self._names.setdefault(item.token, f"data_{len(self._names) + 1}" if self._names else "data")
        source = item.source if isinstance(item.source, str) else None
        if item.table and step is not None:
            file = str(item.table.files[step])
            return [file, *_flags(ReadOptions, item.options)], f"hpst.read({file!r}{_keywords(item.options)})"
        if item.table or item.is_model_mesh:
            self._python_only = True
            self._state(*_read_in_python(item, name))
            return [str(source)], name
        self._state(f"{name} = hpst.read_series({repr(source) if source else 'DATA'}{_keywords(item.options)})")
        words = [f"./{source}" if source and source[0] == "-" else source or "DATA", *_flags(ReadOptions, item.options)]
        if step is None or len(item.steps) == 1:
            return words, name
        return [*words, f"--step={step}"], f"{name}[{step}]"

    def _derived(self, item: Analysed | Predicted, step: int | None) -> tuple[list[str], str]:
        step = item.steps[0] if len(item.steps) == 1 else step
        if isinstance(item, Analysed):
            return self._analysis(item, step)
        words = ["predict", self._model(item.model)]
        if isinstance(item, Designed):
            return self._designed(item, step, words)
        if not item.grid:
            (source, *rest), series = self._source(item.parent, step)
            return [*words, f"--at={source}", *rest], f"model.predict{'_series' if step is None else ''}({series})"
        words, at = [*words, f"--grid={'x'.join(map(str, item.grid))}"], f"model.grid({list(item.grid)})"
        if len(item.steps) == 1:
            return words, f"model.predict({at})"
        times = item.root.opened().times
        if step is not None:
            return [*words, f"--time={times[step]!r}"], f"model.predict({at}, time={times[step]!r})"
        times_of = f"{self._source(item.root, None)[1]}.times"
        return words, f"hpst.Series({times_of}, lambda step: model.predict({at}, time={times_of}[step]))"

    def _designed(self, item: Designed, step: int | None, words: list[str]) -> tuple[list[str], str]:
        if step is None:
            series = self._source(item.parent, None)[1]
            self._state(f"designs = {[item.parameters_at(case) for case in item.steps]!r}")
            return (
                words,
                f"hpst.Series.numbered(len(designs), lambda case: model.predict(designs[case], {series}[case]))",
            )
        parameters = item.parameters_at(step)
        words = [*words, *(f"--set={name}={value!r}" for name, value in parameters.items())]
        on_own_mesh = item.parent is item.root and item.root.source == str(item.model.file)
        if on_own_mesh or (item.is_fit and item.surrogate.mesh and not item.has_truth(step)):
            return words, f"model.predict({parameters!r})"
        (source, *rest), at = self._source(item.parent, step)
        return [*words, f"--at={source}", *rest], f"model.predict({parameters!r}, {at})"

    def _analysis(self, item: Analysed, step: int | None) -> tuple[list[str], str]:
        one_case = item.root.table is not None and step is not None and item.only_step is None
        words, series = self._source(item.parent, step if one_case else None)
        declared = host().records(Analysis).get(item.using)
        flags = _flags(declared.options, item.options) if declared else []
        words = ["analyze", *words, f"--using={item.using}", *flags]

        def call(at: str = "") -> str:
            return f"hpst.analyze({series}, {item.using!r}{at and f', step={at}'}{_keywords(item.options)})"

        if one_case or len(item.parent.steps) == 1:
            return words, call()
        if step is None:
            return [*words, "--every-step"], f"hpst.Series({series}.times, lambda step: {call('step')}.flow)"
        return [*words, f"--step={step}"], call(str(step))

    def _model(self, model: items.Model, file: str = "") -> str:
        """Have the model as the variable `model`, and in a file, whose name is returned."""
        if model.data is None:
            self._state(f"model = hpst.load_model({str(model.file)!r})")
            return str(model.file)
        fit = self._fit_table if isinstance(model.fitted.surrogate, DesignSurrogate) else self._fit
        return fit(model.data, model.step, model.fitted.label, model.mode, file)

    def _fit_table(self, data: Item, _step: int, label: str, mode: Mode, file: str = "") -> str:
        file, table, reading = file or _model_file(label), str(data.root.source), data.root.options
        words = [f"--cases={table}", *_flags(ReadOptions, reading)]
        if mode == "series":
            name, flags, options = _model_options(label, DesignModel)
            words = ["fit", *words, f"--model={name}", *flags]
            lines = [f"model = hpst.fit_cases({table!r}, {name!r}{_keywords(options | reading)})"]
        else:
            words = ["compare", *words, f"--models={label}"]
            lines = _scored(f"hpst.compare_cases({table!r}, [{label!r}]{_keywords(reading)})", label)
        self._add([*words, f"--output={file}"], *lines)
        return file

    def _fit(self, data: Item, step: int, label: str, mode: Mode, file: str = "") -> str:
        file = file or _model_file(label)
        words, series = self._source(data, None if mode in ("time", "series") else step)
        if mode in ("step", "series"):
            name, flags, options = _model_options(label, Model)
            words = ["fit", *words, f"--model={name}", *flags]
            lines = [f"model = hpst.fit({series}, {name!r}{_keywords(options)})"]
        else:
            words = ["compare", *words, f"--models={label}", f"--split={mode}"]
            lines = _scored(f"hpst.compare({series}, [{label!r}], split={mode!r})", label)
        self._add([*words, f"--output={file}"], *lines)
        return file


def _read_in_python(item: Opened, name: str) -> list[str]:
    """A table's cases as a series, or a saved model's mesh."""
    if item.table:
        load = f"lambda case: hpst.read({name}_files[case]{_keywords(item.options)})"
        return [
            "from hpst_desktop.designs.table import read_cases",
            f"{name}_files = read_cases({item.source!r}).files",
            f"{name} = hpst.Series.numbered(len({name}_files), {load}).sharing_meshes()",
        ]
    return [f"saved = hpst.load_model({item.source!r})", f"{name} = hpst.Flow(saved.mesh, location=saved.location)"]


def _scored(comparison: str, label: str) -> list[str]:
    return [f"scored = {comparison}", f"model = scored.surrogates[{label!r}]"]


def _model_file(label: str) -> str:
    return re.sub(r"\W+", "_", label) + items.MODEL_SUFFIX


def _model_options(label: str, kind: type[Model | DesignModel]) -> tuple[str, list[str], dict[str, Any]]:
    """The model's name, and its options as flags and as values."""
    name, texts = split_inline(label)
    declared = describe(record.options) if (record := host().records(kind).get(name)) else {}
    options = {key: declared[key].parse(text) if key in declared else text for key, text in texts.items()}
    return name, _flags(record.options, options) if record else [], options


def _flags(declaration: type, values: Mapping[str, Any]) -> list[str]:
    """Each value is joined to its flag, and positional ones come after `--`, so that none is taken for a flag."""
    flags, positional = [], []
    for name, option in describe(declaration).items():
        if name not in values or (value := option.parse(values[name])) == option.default:
            continue
        if option.positional:
            positional.append(option.text(value))
        elif option.kind is bool and not option.many:
            flags.append(option.flag if value else option.flag.replace("--", "--no-", 1))
        else:
            flags += [f"{option.flag}={x}" for x in (value if option.repeated else [option.text(value)])]
    return [*flags, *(["--"] if any(x.startswith("-") for x in positional) else []), *positional]


def _keywords(options: Mapping[str, Any]) -> str:
    return "".join(
        f", {name}={value!r}" if name.isidentifier() else f", **{{{name!r}: {value!r}}}"
        for name, value in options.items()
    )
