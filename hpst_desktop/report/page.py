"""Fill the report's template."""

from base64 import b64encode
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from hpst_desktop.data.flow import Flow
from hpst_desktop.errors import HpstError
from hpst_desktop.formatting import number_rows, shown, table_rows
from hpst_desktop.learning.comparison import Comparison
from hpst_desktop.plugin.result import Result
from hpst_desktop.report.figure import physics_figure
from hpst_desktop.scenes.scales import colouring_of
from hpst_desktop.showing import pictures
from hpst_desktop.summary import info

_SOURCE_FACTS = ("reader", "samples", "valid", "location", "dimension", "time", "arrays", "units", "masked", "patches")


def report_page(proofs: Result, analysis: Result, comparison: Comparison, label: str, prediction: Flow) -> str:
    assert analysis.flow
    flow, predicted = analysis.flow, Result(flow=prediction)
    colourings = {
        name: colouring_of(analysis, name) for name in ("speed", "vorticity", "divergence", "above_threshold")
    }
    colourings["predicted speed"] = replace(colourings["speed"], values=prediction.speed)
    colourings["prediction error"] = colouring_of(predicted, "error")
    try:
        drawn, lacking = pictures(flow, colourings, 900), None
    except HpstError as error:
        drawn, lacking = {}, str(error)
    facts = info(flow)
    templates = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    templates.filters["png"] = lambda picture: f"data:image/png;base64,{b64encode(picture).decode()}"
    return templates.get_template("report.html").render(
        source=flow.origin.source,
        facts=[(name, shown(facts[name])) for name in _SOURCE_FACTS],
        notes=[*facts["notes"], *analysis.notes],
        verdict=proofs["verdict"],
        theorems=table_rows(proofs, "theorems"),
        hypotheses=table_rows(proofs, "hypotheses"),
        statistics=number_rows(analysis),
        thresholds=table_rows(analysis, "fixed_thresholds"),
        figure=physics_figure(analysis),
        pictures=drawn,
        lacking=lacking,
        models=table_rows(comparison, "models"),
        comparison=comparison,
        label=label,
        options=shown(dict(comparison.surrogates[label].options)),
    )
