"""`hpst tune` and `hpst batch`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from hpst_desktop.analysis import DEFAULT_ANALYSIS
from hpst_desktop.cli.flags import add_flags, add_reading, add_source, given
from hpst_desktop.cli.printing import progress_bar
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.host import host
from hpst_desktop.jobs import batch, tune
from hpst_desktop.jobs.batching.work import Action
from hpst_desktop.jobs.options import BatchOptions, RunOptions, TuneOptions
from hpst_desktop.plugin.records import Analysis, Model
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress, Update
from hpst_desktop.reading import read_series

_VARY = (
    "An option to search: k=3,5,9 for those values, learning_rate=1e-4..1e-2 for a range, or a bare name for a range "
    "around its default. By default, the model's own grid."
)


def add_job_commands(
    command: Callable[..., ArgumentParser],
    add_model: Callable[[ArgumentParser, str], None],
    words: Sequence[str],
    chosen: Namespace,
) -> None:
    """Flags are added only to the command in use, so that a plugin's option of the same name breaks no other."""
    tuning = command("tune", "Search a model's options on validation samples, and test the winner.", _tune)
    if words[0] == "tune":
        add_source(tuning)
        _add_running(tuning, "The folder for the study, its table and the best model.")
        tuning.add_argument("--vary", action="append", default=[], metavar="NAME[=VALUES]", help=_VARY)
        add_flags(tuning, TuneOptions, "the search")
        add_model(tuning, chosen.model)

    many = command("batch", "Analyse, fit or convert many files or frames, with one summary table.", _batch)
    if words[0] == "batch":
        many.add_argument("task", choices=get_args(Action), help="With --help, shows its own flags too.")
        many.add_argument("sources", nargs="+", metavar="SOURCE", help="Files, cases, folders of them, or globs.")
        _add_running(many, "The folder for the summary and the outputs.")
        add_flags(many, BatchOptions, "the batch")
        add_reading(many)
        task = next((word for word in words if word in get_args(Action)), None)
        if task == "fit":
            add_model(many, chosen.model)
        elif task == "analyze":
            about = f"One of: {', '.join(host().records(Analysis))}. Default: %(default)s."
            many.add_argument("--using", default=DEFAULT_ANALYSIS, metavar="NAME", help=about)
            if analysis := host().records(Analysis).get(chosen.using):
                add_flags(many, analysis.options, f"options of {analysis.name}", analysis.summary)


def _add_running(parser: ArgumentParser, about: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help=f"{about} A rerun resumes.")
    add_flags(parser, RunOptions, "running")


def _tune(arguments: Namespace) -> Result:
    series = read_series(arguments.source, **given(arguments, ReadOptions))
    data = series if arguments.step is None else series[arguments.step]
    options = given(arguments, TuneOptions) | given(arguments, RunOptions) | _method(arguments)
    with _progress() as progress:
        return tune(data, output=arguments.output, vary=arguments.vary, progress=progress, **options)


def _batch(arguments: Namespace) -> Result:
    options = given(arguments, BatchOptions) | given(arguments, RunOptions) | given(arguments, ReadOptions)
    options |= _method(arguments) | {"step": arguments.step}
    with _progress() as progress:
        return batch(arguments.task, arguments.sources, arguments.output, progress=progress, **options)


def _method(arguments: Namespace) -> dict[str, Any]:
    """The analysis or model that was named, and its flags."""
    options = {name: value for name in ("using", "model", "preset") if (value := getattr(arguments, name, None))}
    analysis = host().records(Analysis).get(options.get("using", ""))
    record = analysis or host().records(Model).get(options.get("model", ""))
    return options | (given(arguments, record.options) if record else {})


@contextmanager
def _progress() -> Iterator[Progress]:
    """A bar on a terminal, and in a log, such as SLURM's, a line for each twentieth."""
    with progress_bar() as bar:

        def log(update: Update) -> None:
            if sys.stderr.isatty() or not update.total:
                bar.relay(update)
            elif update.done % max(update.total // 20, 1) == 0 or update.done == update.total:
                print(f"{update.stage}: {update.done}/{update.total}", file=sys.stderr)

        yield Progress(log)
