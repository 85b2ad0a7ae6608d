"""The whole HPST pipeline: prove, analyse, fit, compare, export, report."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from hpst_desktop.analysis import analyze, prove
from hpst_desktop.learning.comparison import Comparison, compare, default_labels, model_label
from hpst_desktop.learning.fitting import DEFAULT_MODEL
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read
from hpst_desktop.staging import check_target, staged
from hpst_desktop.writing import write

OUTPUTS = ("analysis.vtu", "prediction.vtu", "model.hpst", "report.html")


def run(
    source: Source = "wake",
    output: str | os.PathLike[str] = "hpst-output",
    model: str = DEFAULT_MODEL,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Run everything on one step, and leave the files of `OUTPUTS` in a folder. The options are the model's."""
    from hpst_desktop.report.page import report_page

    progress, flow = progress or Progress(), read(source)
    analysis_path, prediction_path, model_path, report_path = paths = [Path(output).expanduser() / x for x in OUTPUTS]
    for path in paths:
        check_target(path, flow.origin.files)

    progress.report("Proving")
    proofs = prove()
    progress.report("Analysing")
    analysis = analyze(flow)
    label = model_label(model, {name: value for name, value in options.items() if value is not None})
    comparison = compare(flow, [*default_labels(baselines_only=True), label], progress=progress)
    label = label if label in comparison.surrogates else comparison["best"]  # Ctrl-C came before its turn

    progress.report("Exporting")
    prediction = comparison.prediction(label)
    comparison.surrogates[label].save(model_path)
    write(analysis, analysis_path)
    write(prediction, prediction_path)
    progress.report("Drawing the report")
    page = report_page(proofs, analysis, comparison, label, prediction)
    with staged(report_path) as temporary:
        temporary.write_text(page, "utf-8")
    return replace(comparison, numbers={**comparison.numbers, "exported": label, "files": list(map(str, paths))})
