"""How an entry of the data list is made without the window, by commands and by Python."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.host import host
from hpst_desktop.options import describe, split_inline
from hpst_desktop.plugin import records
from hpst_desktop.workbench.items import MODEL_SUFFIX, Analysed, Item, Opened, Swapped
from hpst_desktop.workbench.predictions import Designed, Model, Predicted
from hpst_desktop.workbench.tasks import Mode


class Phrase(NamedTuple):
    """One thing, said both ways."""

    words: list[str]
    expression: str


class _Code(str):
    """A value that `keywords` writes with no quotes."""

    __repr__ = str.__str__


class Recipe:
    """Asking it for a phrase adds the commands and statements that have to come before."""

    def __init__(self) -> None:
        self.commands: list[list[str]] = []
        self.statements: list[str] = []
        self.needs_python = False  # since no `hpst` command does some step
        self._names: dict[str, list[object]] = {}  # what has been given a variable, by the stem of its name

    def add(self, words: list[str], *statements: str) -> None:
        if words not in self.commands:
            self.commands.append(words)
        self.state(*statements)

    def state(self, *statements: str) -> None:
        self.statements += [line for line in statements if line not in self.statements]

    def source(self, item: Item, step: int | None) -> Phrase:
        """The item's one step, or with no step, all of them."""
        if isinstance(item, Opened):
            return self._opened(item, step)
        if isinstance(item, Swapped):
            (words, series), name = self.source(item.parent, step), self._name("swapped", item, step)
            swap = f"lambda flow: replace(flow, velocity=flow.require({item.name!r}))"
            self.state("from dataclasses import replace", f"{name} = hpst.read_series({series}).map({swap})")
            return Phrase([*words, f"--velocity={item.name}"], name)
        assert isinstance(item, Analysed | Predicted)
        step = item.steps[0] if len(item.steps) == 1 else step
        words, expression = self.derived(item, step)
        name = self._name(type(item).__name__.lower(), item, step)
        file = f"{name}.{'pvd' if step is None else 'vtu'}"
        one_flow = ".flow" if step is not None and isinstance(item, Analysed) else ""
        self.add([*words, f"--output={file}"], f"{name} = {expression}{one_flow}")
        return Phrase([file], name)

    def derived(self, item: Analysed | Predicted, step: int | None) -> Phrase:
        """The command that makes it, with no output yet, and the call."""
        step = item.steps[0] if len(item.steps) == 1 else step
        if isinstance(item, Analysed):
            return self._analysis(item, step)
        return self._design(item, step) if isinstance(item, Designed) else self._prediction(item, step)

    def model(self, model: Model, file: str = "") -> Phrase:
        """Its file and its variable."""
        if model.data is not None:
            return self.fit(model.data, model.step, model.fitted.label, model.mode, file)
        name = self._name("model", model.file)
        self.state(f"{name} = hpst.load_model({str(model.file)!r})")
        return Phrase([str(model.file)], name)

    def fit(self, data: Item, step: int, label: str, mode: Mode, file: str = "") -> Phrase:
        kind: type[records.Model | records.DesignModel]
        if isinstance(data, Opened) and data.table:
            words = [f"--cases={data.source}", *flags(ReadOptions, data.options)]
            kind, suffix, given, more, split = records.DesignModel, "_cases", repr(data.source), data.options, []
        else:
            words, given = self.source(data, None if mode in ("time", "series") else step)
            kind, suffix, more, split = records.Model, "", {}, [f"--split={mode}"]
        name = self._name("model", data, step, label, mode)
        if mode in ("step", "series"):
            model, own_flags, options = model_options(label, kind)
            words = ["fit", *words, f"--model={model}", *own_flags]
            call = f"hpst.fit{suffix}({given}, {model!r}{keywords(options | more)})"
        else:
            words, more = ["compare", *words, f"--models={label}", *split], {"split": mode} if split else more
            call = f"hpst.compare{suffix}({given}, [{label!r}]{keywords(more)}).surrogates[{label!r}]"
        stem = re.sub(r"\W+", "_", label)
        file = file or self._name(stem, name) + MODEL_SUFFIX
        self.add([*words, f"--output={file}"], f"{name} = {call}")
        return Phrase([file], name)

    def _name(self, stem: str, *thing: object) -> str:
        """The same for the same thing, and another for another."""
        named = self._names.setdefault(stem, [])
        if thing not in named:
            named.append(thing)
        return f"{stem}_{place + 1}" if (place := named.index(thing)) else stem

    def _opened(self, item: Opened, step: int | None) -> Phrase:
        """Data that came from Python is DATA, for the user to fill in."""
        name, source = self._name("data", item), item.source if isinstance(item.source, str) else None
        reading = flags(ReadOptions, item.options)
        if item.table and step is not None:
            file = str(item.table.files[step])
            return Phrase([file, *reading], f"hpst.read({file!r}{keywords(item.options)})")
        if item.table or item.is_model_mesh:
            self.needs_python = True
            self.state(*_read_in_python(item, name))
            return Phrase([str(source)], name)
        self.state(f"{name} = hpst.read_series({repr(source) if source else 'DATA'}{keywords(item.options)})")
        words = [f"./{source}" if source and source[0] == "-" else source or "DATA", *reading]
        if step is None or len(item.steps) == 1:
            return Phrase(words, name)
        return Phrase([*words, f"--step={step}"], f"{name}[{step}]")

    def _input(self, item: Item) -> Phrase:
        """An entry that an option names: as one file that needs no reading flags."""
        if isinstance(item, Predicted) and not isinstance(item.model.fitted.surrogate, DesignSurrogate):
            return self.model(item.model)
        words, series = self.source(item, None)
        if len(words) == 1:
            return Phrase(words, series)
        file = f"{self._name('other', item)}.{'pvd' if len(item.steps) > 1 else 'vtu'}"
        self.add(["convert", *words, f"--output={file}"])
        return Phrase([file], series)

    def _analysis(self, item: Analysed, step: int | None) -> Phrase:
        one_case = item.root.table is not None and step is not None and item.only_step is None
        words, series = self.source(item.parent, step if one_case else None)
        inputs = {name: self._input(other) for name, other in item.inputs.items()}
        options = item.options | {name: phrase.words[0] for name, phrase in inputs.items()}
        declared = host().records(records.Analysis).get(item.using)
        words = ["analyze", *words, f"--using={item.using}", *(flags(declared.options, options) if declared else [])]
        given = keywords(item.options | {name: _Code(phrase.expression) for name, phrase in inputs.items()})

        def call(at: str = "") -> str:
            return f"hpst.analyze({series}, {item.using!r}{at and f', step={at}'}{given})"

        if one_case or len(item.parent.steps) == 1:
            return Phrase(words, call())
        if step is None:
            each = f"lambda step: {call('step')}.flow"
            return Phrase([*words, "--every-step"], f"hpst.Series({series}.times, {each}, {series}.timed)")
        return Phrase([*words, f"--step={step}"], call(str(step)))

    def _prediction(self, item: Predicted, step: int | None) -> Phrase:
        file, model = self.model(item.model)
        if not item.grid:
            (source, *rest), series = self.source(item.parent, step)
            method = "predict_series" if step is None else "predict"
            return Phrase(["predict", *file, f"--at={source}", *rest], f"{model}.{method}({series})")
        words, at = ["predict", *file, f"--grid={'x'.join(map(str, item.grid))}"], f"{model}.grid({list(item.grid)})"
        if len(item.steps) == 1:
            return Phrase(words, f"{model}.predict({at})")
        if step is not None:
            time = item.root.opened().times[step]
            return Phrase([*words, f"--time={time!r}"], f"{model}.predict({at}, time={time!r})")
        times = f"{self.source(item.root, None).expression}.times"
        return Phrase(words, f"hpst.Series({times}, lambda step: {model}.predict({at}, time={times}[step]))")

    def _design(self, item: Designed, step: int | None) -> Phrase:
        file, model = self.model(item.model)
        if step is None:
            series, designs = self.source(item.parent, None).expression, self._name("designs", item)
            self.state(f"{designs} = {[item.parameters_at(case) for case in item.steps]!r}")
            each = f"lambda case: {model}.predict({designs}[case], {series}[case])"
            return Phrase(["predict", *file], f"hpst.Series.numbered(len({designs}), {each})")
        parameters = item.parameters_at(step)
        words = ["predict", *file, *(f"--set={name}={value!r}" for name, value in parameters.items())]
        on_own_mesh = item.parent is item.root and item.root.source == str(item.model.file)
        if on_own_mesh or (item.is_fit and item.surrogate.mesh and not item.has_truth(step)):
            return Phrase(words, f"{model}.predict({parameters!r})")
        (source, *rest), at = self.source(item.parent, step)
        return Phrase([*words, f"--at={source}", *rest], f"{model}.predict({parameters!r}, {at})")


def _read_in_python(item: Opened, name: str) -> list[str]:
    """A table's cases as a series, or a saved model's mesh."""
    if item.table:
        load = f"lambda case: hpst.read({name}_files[case]{keywords(item.options)})"
        return [
            "from hpst_desktop.designs.table import read_cases",
            f"{name}_files = read_cases({item.source!r}).files",
            f"{name} = hpst.Series.numbered(len({name}_files), {load}).sharing_meshes()",
        ]
    return [f"saved = hpst.load_model({item.source!r})", f"{name} = hpst.Flow(saved.mesh, location=saved.location)"]


def model_options(label: str, kind: type[records.Model | records.DesignModel]) -> tuple[str, list[str], dict[str, Any]]:
    """The model's name, and its options as flags and as values."""
    name, texts = split_inline(label)
    declared = describe(record.options) if (record := host().records(kind).get(name)) else {}
    options = {key: declared[key].parse(text) if key in declared else text for key, text in texts.items()}
    return name, flags(record.options, options) if record else [], options


def flags(declaration: type, values: Mapping[str, Any]) -> list[str]:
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


def keywords(options: Mapping[str, Any]) -> str:
    return "".join(
        f", {name}={value!r}" if name.isidentifier() else f", **{{{name!r}: {value!r}}}"
        for name, value in options.items()
    )
