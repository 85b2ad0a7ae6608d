"""What `fit`, `compare` and `predict` do with a table of cases, or a model of one."""

import sys
from argparse import Namespace
from dataclasses import replace

import hpst_desktop as hpst
from hpst_desktop import DesignSurrogate, InputError, Result
from hpst_desktop.cli.flags import given
from hpst_desktop.cli.printing import progress_bar
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.designs.table import CaseTable, read_cases
from hpst_desktop.host import host
from hpst_desktop.learning.splits import SplitOptions
from hpst_desktop.plugin.records import DesignModel
from hpst_desktop.staging import check_target


def fit(arguments: Namespace) -> Result:
    table, output = _table(arguments), arguments.output
    options = given(arguments, host().find(DesignModel, arguments.model).options) | given(arguments, ReadOptions)
    checkpoint = output.with_name(output.name + ".checkpoint")
    with progress_bar() as progress:
        model = hpst.fit_cases(table, arguments.model, checkpoint=checkpoint, progress=progress, **options)
    facts = {"model": model.model, **model.provenance, "parameters": {x: list(y) for x, y in model.ranges.items()}}
    facts.pop("note", None)
    notes = ["The same command resumes the fit."] if checkpoint.exists() else []
    return Result({**facts, "wrote": model.save(output)}, notes=[*table.notes, *model.notes, *notes])


def compare(arguments: Namespace) -> Result:
    table, options = _table(arguments), given(arguments, SplitOptions) | given(arguments, ReadOptions)
    with progress_bar() as progress:
        scored = hpst.compare_cases(table, arguments.models, progress=progress, **options)
    saved = {"wrote": scored.surrogates[scored["best"]].save(arguments.output)} if arguments.output else {}
    return replace(scored, numbers={**scored.numbers, **saved})


def predict(model: DesignSurrogate, arguments: Namespace) -> Result:
    if arguments.grid is not None or arguments.time is not None:
        raise InputError("a model of many cases predicts a steady flow on a mesh, so it takes no --grid or --time")
    parameters: dict[str, str] = {}
    for setting in arguments.settings:
        name, equals, value = (part.strip() for part in setting.rpartition("="))
        if not equals or name in parameters:
            raise InputError(f"--set takes NAME=VALUE, once for each parameter, not '{setting}'")
        parameters[name] = value
    step = -1 if arguments.step is None else arguments.step
    at = hpst.read(arguments.source, step, **given(arguments, ReadOptions)) if arguments.source else None
    flow = model.predict(parameters, at)
    for warning in flow.origin.notes if arguments.json else ():
        print(warning, file=sys.stderr)
    return Result({"wrote": hpst.write(flow, arguments.output)}, notes=flow.origin.notes)


def _table(arguments: Namespace) -> CaseTable:
    if arguments.source or arguments.step is not None:
        raise InputError("--cases takes the place of SOURCE, and uses the last step of each case")
    table = read_cases(arguments.cases)
    if arguments.output:
        check_target(arguments.output, (table.path, *table.files))
    return table
