"""Every fitted model's scores. A click shows that model's error."""

import math
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QTableWidgetItem

from hpst_desktop.formatting import HEADINGS
from hpst_desktop.qt.widgets import TextTable, silenced, tip
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.designing import match_case
from hpst_desktop.workbench.predictions import Designed, Predicted

_FLOW_SCORES = {"r2": ".6f", "rmse": ".4g", "mae": ".4g", "divergence": ".3g"}
_DESIGN_SCORES = {"pressure_error": ".4g", "velocity_error": ".4g"}
_HELD_OUT = {"random": "random samples", "blocks": "regions", "time": "time steps"}


class _Number(QTableWidgetItem):
    """It sorts by its value and not by its text, with unknown values last."""

    def __init__(self, value: float, style: str) -> None:
        super().__init__("–" if math.isnan(value) else format(value, style))
        self.value = math.inf if math.isnan(value) else value

    def __lt__(self, other: Any) -> bool:
        return self.value < other.value


class ModelTable(TextTable):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._fits = bench, list[Predicted]()
        self.setToolTip(
            tip(
                "Scores are on what was held out, in the data's units; a table's errors are relative to each case's "
                "standard deviation. Click a row to see the error."
            )
        )
        self._refill()
        self.sortByColumn(2, Qt.AscendingOrder)
        self.cellClicked.connect(self._choose)
        self.cellActivated.connect(self._choose)
        bench.listed.connect(self._refill)
        bench.viewer.changed.connect(self._follow)

    def _fit_in(self, row: int) -> Predicted:
        return self._fits[self.item(row, 0).data(Qt.UserRole)]

    def _choose(self, row: int, _: int) -> None:
        self._bench.viewer.select(self._fit_in(row))
        match_case(self._bench)
        self._bench.viewer.show_field("error")

    def _refill(self) -> None:
        self._fits = [item for item in self._bench.items if isinstance(item, Predicted) and item.is_fit]
        rows, designs = [], [fit for fit in self._fits if isinstance(fit, Designed)]
        styles = {} if designs and designs == self._fits else _FLOW_SCORES
        styles = styles | (_DESIGN_SCORES if designs else {}) | {"fit_seconds": ".2f"}
        for index, fit in enumerate(self._fits):
            name, model = QTableWidgetItem(fit.name), fit.model
            name.setData(Qt.UserRole, index)
            scores = [_Number(model.fitted.scores.get(key, math.nan), style) for key, style in styles.items()]
            one_of_many = model.mode not in ("time", "series") and (model.step or len(fit.root.steps) > 1)
            data = fit.parent.name + (f", step {model.step}" if one_of_many else "")
            held_out = _HELD_OUT.get(model.mode, "nothing")
            if fit in designs:
                held_out, data = "cases" if model.mode == "random" else "nothing", fit.parent.name
            rows.append([name, *scores, held_out, data])
        self.setSortingEnabled(False)
        self.set_rows(rows, ["model", *(HEADINGS.get(x, x.replace("_", " ")) for x in styles), "held out", "data"])
        self.setSortingEnabled(True)
        self._follow()

    def _follow(self) -> None:
        rows = [row for row in range(self.rowCount()) if self._fit_in(row) is self._bench.viewer.item]
        with silenced(self):
            self.selectRow(rows[0]) if rows else self.clearSelection()
