"""Change the parameters of the design in view."""

from collections.abc import Mapping

import numpy as np

from hpst_desktop.workbench import cases
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.predictions import Designed
from hpst_desktop.workbench.scripts import predicting


def redesign(bench: Workbench, changes: Mapping[str, float], *, follows: bool | None = None) -> None:
    """Change some parameters of the design in view. The other models on that mesh follow, to be compared."""
    if (design := bench.design) is None:
        return
    step, model = design.nearest_step(bench.viewer.step), design.surrogate
    parameters = model.space.parameters(design.parameters_at(step) | dict(changes))
    model.space.scaled_parameters(np.array(list(parameters.values())))  # refuses what the model cannot take
    follows = design.follows if follows is None else follows
    if follows and design.table:
        step = cases.nearest_case(design.table, model, parameters, step)
    for other in (x for x in bench.items if isinstance(x, Designed) and x.parent is design.parent):
        if other is design or (other.table and design.table):
            other.parameters = other.surrogate.space.parameters(parameters)
            other.step, other.follows = step, follows
            for member in bench.family(other):
                member.outdate()
    bench.viewer.go_to(step)


def record_design(bench: Workbench) -> None:
    """For when the user has settled on one, since a drag passes hundreds."""
    if design := bench.design:
        bench.record(predicting(design, bench.viewer.step))


def match_case(bench: Workbench) -> None:
    """Give the design in view the parameters of the case in view."""
    if (design := bench.design) and (own := design.case_parameters(bench.viewer.step)):
        redesign(bench, own)
