"""The values at the probe, its history, and the plot along the line."""

from functools import partial

from qtpy.QtWidgets import QSplitter

from hpst_desktop.plugin.result import Curve
from hpst_desktop.qt.plot import Plot
from hpst_desktop.qt.widgets import TextTable, button, column, holding, label, row
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.jobs import Lane
from hpst_desktop.workbench.probing import history
from hpst_desktop.workbench.scripts import Script


class ProbePanel(QSplitter):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(childrenCollapsible=False)
        self._bench = bench
        self._viewer, self._lane, self._probe = bench.viewer, Lane(bench.jobs), object()
        self.values, self.line, self.history = TextTable(), Plot(), Plot()
        self.values.horizontalHeader().setDefaultSectionSize(70)
        self.hint = label("Click the picture to probe it. Drag with Shift held to plot along a line.")
        self.hint.setMargin(8)
        self.over_time = button("Plot over time", self._read_history, "The field in view at this point, at every step.")
        self.clear = button(
            "Clear", partial(bench.viewer.mark, probe=None, line=None), "Remove the probe and the line."
        )
        self._reading = holding(row((self.values, 1), column(self.over_time, self.clear, None)))
        for widget in (self.hint, self._reading, self.line, self.history):
            self.addWidget(widget)
        self.setSizes([3000, 4200, 3000, 3000])
        bench.viewer.drawn.connect(self._refresh)
        self._refresh()

    def _read_history(self) -> None:
        if (frame := self._viewer.frame) and frame.sample is not None:
            self._lane.clear()
            asked, title = (
                (frame.content.item.frozen(), frame.look.field, frame.sample),
                f"History of {frame.look.field}",
            )
            self._bench.record(Script(title).history(*asked))
            self._lane.submit(title, partial(history, *asked), self._show_history)

    def _show_history(self, curve: Curve | None) -> None:
        self.history.show_curve(curve)
        self.history.setVisible(curve is not None)

    def _refresh(self) -> None:
        frame, probe = self._viewer.frame, self._viewer.outlook.probe
        rows, line = (frame.probed, frame.line) if frame else ([], None)
        if probe is not self._probe:
            self._probe = probe
            self._lane.clear()
            self._show_history(None)
        scrolled = self.values.verticalScrollBar().value()
        self.values.set_rows(rows, ["field", "model", "data"] if frame and frame.content.truth else ["field", "value"])
        self.values.setColumnWidth(0, min(self.values.columnWidth(0), 130))
        self.values.verticalScrollBar().setValue(scrolled)
        self.line.show_curve(line)
        self.hint.setVisible(not rows and line is None)
        self._reading.setVisible(bool(rows))
        self.line.setVisible(line is not None)
        self.over_time.setEnabled(len(self._viewer.steps) > 1 and bool(frame and frame.main.colouring))
