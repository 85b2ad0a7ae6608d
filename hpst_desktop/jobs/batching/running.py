"""Check a batch, and run it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from hpst_desktop.analysis import DEFAULT_ANALYSIS
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.errors import Cancelled, InputError, unknown
from hpst_desktop.host import host
from hpst_desktop.jobs.batching.inputs import SUMMARY, Name, find_inputs, labelled, named_files
from hpst_desktop.jobs.batching.items import Items
from hpst_desktop.jobs.batching.summary import summarise
from hpst_desktop.jobs.batching.work import Action, Work
from hpst_desktop.jobs.folder import Folder
from hpst_desktop.jobs.options import BatchOptions, RunOptions, take
from hpst_desktop.jobs.pool import Pool
from hpst_desktop.jobs.stamps import code_stamp, digest, stamp
from hpst_desktop.learning.fitting import DEFAULT_MODEL, model_options
from hpst_desktop.options import build, describe, split_inline
from hpst_desktop.plugin.records import Analysis, Model, Reader, Record, Sample
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.writing import writer_for

STAGES = {"analyze": "Analysing", "fit": "Fitting", "convert": "Converting"}


def batch(
    action: Action,
    sources: Name | Iterable[Name],
    output: str | os.PathLike[str],
    *,
    step: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Analyse, fit or convert each file or case that the sources name, and write `summary.csv` in the output folder.

    The options are `using` or `model` and those of that analysis or model, with those of `BatchOptions`,
    `RunOptions` and `ReadOptions`. An input that fails is reported in its row. A second call does only what failed,
    is missing or has changed, so Ctrl-C loses nothing.
    """
    if action not in get_args(Action):
        raise unknown("action", action, get_args(Action))
    settings, run, progress = take(BatchOptions, options), take(RunOptions, options), progress or Progress()
    reading = asdict(take(ReadOptions, options))
    if settings.every_step and step is not None:
        raise InputError("choose one of --step and --every-step")
    record, chosen = _method(action, options)
    suffix = _suffix(action, settings.to)
    found = find_inputs([sources] if isinstance(sources, str | os.PathLike) else sources, series=settings.series)
    used = [record] if record else []
    code = code_stamp(*used, *_openers(found), *([writer_for(Path(f"x{suffix}"))] if settings.to else []))
    root = Path(output).expanduser().resolve()
    work = Work(action, record.name if record else "", chosen, reading, step, settings.every_step, root)
    files = _referred(record, chosen) if record else []
    recipe = digest(action, work.using, chosen, reading, step, suffix, code, {str(x): stamp(x, root) for x in files})

    with Pool(work, run, progress) as pool, Folder(output) as folder, progress.cancelled_by_interrupt():
        inputs = labelled([source for source in found if not folder.wrote(Path(source))])
        if not inputs or any(folder.wrote(file) for file in files):
            raise InputError(f"{output}: a batch cannot read what it wrote itself; choose another output folder")
        folder.name(SUMMARY, [SUMMARY], ".csv")  # before an input of that name takes it
        items = Items(folder, inputs, recipe, every_step=settings.every_step, redo=run.redo)
        with suppress(Cancelled), pool:  # the workers end before their drafts are cleared away
            if settings.every_step:
                items.do(items.wholes, pool, None, progress, "Counting steps")
            items.do(items, pool, suffix, progress, STAGES[action])
        result = summarise(items, folder, stopped=progress.cancelled)
    own = [f"{len(found) - len(inputs)} files that this batch wrote were not taken as inputs."]
    return replace(result, notes=[*result.notes, *own]) if len(found) > len(inputs) else result


def _method(action: Action, options: dict[str, Any]) -> tuple[Record | None, dict[str, Any]]:
    """The analysis or model, and all its options, checked before any input is touched."""
    if action == "analyze":
        name, inline = split_inline(options.pop("using", DEFAULT_ANALYSIS))
        analysis = host().find(Analysis, name)
        for key, declared in describe(analysis.options).items():
            if declared.names == "file" and not isinstance(options.get(key), str | os.PathLike | None):
                raise InputError(f"in a batch, {declared.flag} must name a file")
        return analysis, asdict(build(analysis.options, inline | options))
    if action == "fit":
        name, inline = split_inline(options.pop("model", DEFAULT_MODEL))
        model = host().find(Model, name)
        return model, asdict(model_options(model, inline | options))
    if options:
        raise InputError(f"a conversion has no option '{next(iter(options))}'")
    return None, {}


def _suffix(action: Action, to: str | None) -> str | None:
    if action == "fit":
        if to:
            raise InputError("a fit always writes .hpst models, so --to has no effect")
        return ".hpst"
    if not to:
        if action == "convert":
            raise InputError("a conversion needs --to, such as --to vtu")
        return None
    suffix = "." + to.lower().removeprefix(".")
    if suffix not in writer_for(Path(f"*{suffix}")).suffixes:
        raise InputError(f"--to takes only a format, such as vtu, not '{to}'")
    return suffix


def _openers(sources: list[str]) -> list[Record]:
    """The readers and samples that workers have, and whose code may decide what is read."""
    samples, names = host().records(Sample), {split_inline(source)[0] for source in sources}
    readers = [reader for reader in host().records(Reader).values() if host().provider(Reader, reader.name)]
    return [*readers, *(sample for name, sample in samples.items() if name in names)]


def _referred(record: Record, chosen: dict[str, Any]) -> list[Path]:
    """The files that the options name."""
    files = []
    for name, declared in describe(record.options).items():
        if declared.names == "output" and chosen[name]:
            raise InputError(f"every task would write the one file of {declared.flag}, so a batch cannot take it")
        if declared.names == "file" and chosen[name]:
            texts = chosen[name] if declared.many else [chosen[name]]
            files += [file.resolve() for text in texts for file in named_files(text)]
    return files
