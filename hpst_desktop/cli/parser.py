"""The commands and their flags."""

import argparse
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from hpst_desktop.analysis import DEFAULT_ANALYSIS
from hpst_desktop.cli import commands, plugins
from hpst_desktop.cli.flags import add_flags, add_reading, add_source
from hpst_desktop.cli.jobs import add_job_commands
from hpst_desktop.designs.fitting import DEFAULT_DESIGN_MODEL
from hpst_desktop.errors import InputError
from hpst_desktop.host import host, load_plugin
from hpst_desktop.learning.fitting import DEFAULT_MODEL
from hpst_desktop.learning.splits import SplitOptions
from hpst_desktop.plugin.records import Analysis, DesignModel, Model, Record, Tool
from hpst_desktop.scenes.look import Look


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def build_parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """The words are needed since `--using` and `--model` decide which other flags there are."""
    chooser = _Parser(prog="hpst", add_help=False, allow_abbrev=False)
    chooser.add_argument("--using", default=DEFAULT_ANALYSIS)
    chooser.add_argument("--model", default=argparse.SUPPRESS)
    chooser.add_argument("--cases")
    chooser.add_argument("--plugin", action="append", default=[])
    chosen = chooser.parse_known_args(words)[0]
    vars(chosen).setdefault("model", DEFAULT_DESIGN_MODEL if chosen.cases else DEFAULT_MODEL)
    if words[0] in ("view", "plugins"):  # these have to work whatever a plugin does
        from hpst_desktop.extensions.stand_ins import keep_strangers_apart

        keep_strangers_apart()
    for file in chosen.plugin:
        load_plugin(file)

    parser = _Parser(prog="hpst", description="Open, analyse and model CFD and PIV results.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"HPST Desktop {version('hpst-desktop')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    parser.set_defaults(json=False)
    command = partial(_add_command, subparsers)

    add_source(command("view", "Open the window. This is what `hpst` alone does."), optional=True)

    run = command("run", "Prove, analyse, fit, compare, export and report. The default source is the bundled wake.")
    add_source(run, "wake", optional=True)
    _add_output(run, "DIR", "The folder for the results.", default=Path("hpst-output"))
    run.add_argument("--view", action="store_true", help="Then open the prediction, if there is a display.")
    _add_model(run, chosen.model)

    add_source(command("info", "Say what a source holds and how it was understood."))

    analyze = command("analyze", "Run an analysis.")
    add_source(analyze)
    _add_output(analyze, "FILE", "Write the flow with the new fields.", required=False)
    analyze.add_argument("--every-step", action="store_true", help="Analyse and write all steps, as .pvd or .xdmf.")
    analyze.add_argument("--using", default=DEFAULT_ANALYSIS, metavar="NAME", help=_listing(Analysis))
    if analysis := host().records(Analysis).get(chosen.using):
        add_flags(analyze, analysis.options, f"options of {analysis.name}", analysis.summary)

    render = command("render", "Draw a field, or animate it. No display is needed.")
    add_source(render)
    _add_output(render, "PNG|GIF", "The picture of one step, or the animation of all.")
    add_flags(render, Look, "the look")
    render.add_argument("--width", type=int, default=1400, metavar="N", help="In pixels.")

    fit = command("fit", "Fit a model and save it. Without --step, a series gives a time-dependent model.")
    _add_source_or_cases(fit)
    _add_output(fit, "M.hpst", "The model file.")
    (_add_design_model if chosen.cases else _add_model)(fit, chosen.model)

    predict = command("predict", "Evaluate a saved model.")
    predict.add_argument("file", metavar="M.hpst", type=Path)
    where = predict.add_mutually_exclusive_group()
    where.add_argument("--at", dest="source", metavar="SOURCE", help="A mesh, or bare coordinates.")
    where.add_argument("--grid", metavar="200x100", help="An even grid over the fitted data.")
    predict.add_argument("--time", type=float, metavar="T", help="By default the source's own, or the last fitted.")
    about = "A parameter of a model of many cases. Repeat the flag for each."
    predict.add_argument("--set", dest="settings", action="append", default=[], metavar="NAME=VALUE", help=about)
    _add_output(predict, "FILE", "The prediction.")
    add_reading(predict)

    compare = command("compare", "Score every model on held-out samples.")
    _add_source_or_cases(compare)
    compare.add_argument(
        "--models", nargs="+", default=(), metavar="MODEL", help="Such as rbf knn:k=8 edgeconv:preset=paper."
    )
    _add_output(compare, "M.hpst", "Save the best model, as it was scored.", required=False)
    add_flags(compare, SplitOptions, "the split")

    convert = command("convert", "Write a source in another format. .pvd and .xdmf take every step.")
    add_source(convert)
    _add_output(convert, "FILE", "The new file.")

    add_job_commands(command, _add_model, words, chosen)
    _add_plugin_actions(command("plugins", "List, start, check and switch plugins.", plugins.listing))
    for tool in host().records(Tool).values():
        if tool.name not in subparsers.choices:
            add_flags(command(tool.name, tool.summary, partial(commands.tool, tool)), tool.options, "arguments")
    return parser


def _add_command(group: Any, name: str, about: str, action: commands.Action | None = None) -> argparse.ArgumentParser:
    about = about.replace("%", "%%")
    added = group.add_parser(name, help=about, description=about, allow_abbrev=False)
    # With no defaults here, since an action's would override what was given before its name.
    common = partial(added.add_argument, default=argparse.SUPPRESS)
    common("--json", action="store_true", help="Print one JSON object, and nothing else.")
    common("--debug", action="store_true", help="Show the traceback of an error.")
    common("--plugin", action="append", metavar="FILE", help="Load a plugin file for this run.")
    added.set_defaults(action=action or getattr(commands, name))
    return added


def _add_plugin_actions(parser: argparse.ArgumentParser) -> None:
    action = partial(_add_command, parser.add_subparsers(title="actions", metavar="ACTION"))
    new = action("new", "Write a working analysis to your plugin folder.", plugins.new)
    new.add_argument("name", metavar="NAME")
    about = "Write an installable package with a test instead, in this folder or the current one."
    new.add_argument("--package", nargs="?", type=Path, const=Path(), metavar="DIR", help=about)
    check = action("check", "Run the contract's checks. The exit code is 1 if any fails.", plugins.check)
    check.add_argument("name", metavar="NAME|FILE.py")
    check.add_argument("--example", type=Path, metavar="FILE", help="A file for the plugin's reader to open.")
    for word, on in (("on", True), ("off", False)):
        action(word, f"Switch a plugin {word}.", partial(plugins.switch, on=on)).add_argument("name", metavar="NAME")


def _add_output(
    parser: argparse.ArgumentParser, name: str, about: str, default: Path | None = None, *, required: bool = True
) -> None:
    required = required and default is None
    parser.add_argument("-o", "--output", type=Path, metavar=name, default=default, required=required, help=about)


def _add_model(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="NAME", help=_listing(Model))
    if model := host().records(Model).get(name):
        presets = ", ".join(model.presets) or "none"
        parser.add_argument("--preset", metavar="NAME", help=f"A named set of options. Those of {name}: {presets}.")
        add_flags(parser, model.options, f"options of {name}", model.summary)


def _add_source_or_cases(parser: argparse.ArgumentParser) -> None:
    add_source(parser, optional=True)
    about = "In place of SOURCE, a table with a `file` column and a column for each parameter."
    parser.add_argument("--cases", type=Path, metavar="TABLE.csv", help=about)


def _add_design_model(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("--model", default=DEFAULT_DESIGN_MODEL, metavar="NAME", help=_listing(DesignModel))
    if model := host().records(DesignModel).get(name):
        add_flags(parser, model.options, f"options of {name}", model.summary)


def _listing(kind: type[Record]) -> str:
    return f"One of: {', '.join(host().records(kind))}. Default: %(default)s. With --help, shows its options."
