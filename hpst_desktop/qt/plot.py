"""A plot of a Curve."""

import html
from itertools import cycle
from typing import Any

import numpy as np
from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QPalette
from qtpy.QtWidgets import QAction, QWidget

from hpst_desktop.plugin.result import Curve
from hpst_desktop.qt.widgets import column, copy_rows, label

_LINE_COLOURS = ("#339af0", "#f76707", "#37b24d", "#cc5de8", "#f03e3e", "#15aabf", "#f59f00", "#868e96")


class Plot(QWidget):
    """pyqtgraph is imported for the first curve that is seen, since that takes as long as opening the window."""

    def __init__(self) -> None:
        super().__init__(contextMenuPolicy=Qt.ActionsContextMenu, minimumHeight=110, minimumWidth=160)
        self.curve: Curve | None = None
        self.view: Any = None
        self._key = label()
        self._key.setTextFormat(Qt.RichText)
        self.setLayout(column(self._key))
        self.addAction(QAction("Copy the numbers", self, triggered=self._copy))
        self.addAction(QAction("Show all", self, triggered=self._draw))

    def show_curve(self, curve: Curve | None) -> None:
        self.curve = curve
        if self.isVisible():
            self._draw()

    def showEvent(self, _: Any) -> None:
        self._draw()

    def changeEvent(self, event: Any) -> None:
        if event.type() == QEvent.PaletteChange:
            self.show_curve(self.curve)

    def _draw(self) -> None:
        if self.view is None and self.curve is None:
            return
        import pyqtgraph

        if self.view is None:
            self.view = pyqtgraph.PlotWidget(enableMenu=False)
            self.view.setContextMenuPolicy(Qt.NoContextMenu)
            self.layout().insertWidget(0, self.view, 1)
        plot, curve = self.view.getPlotItem(), self.curve or Curve(np.empty(0), {})
        ink, paper = (self.palette().color(QPalette.Active, role) for role in (QPalette.Text, QPalette.Base))
        plot.clear()
        self.view.setBackground(paper)
        for side, text in (("bottom", curve.x_label), ("left", curve.y_label)):
            axis = plot.getAxis(side)
            axis.setPen(ink)
            axis.setTextPen(ink)
            axis.setLabel(html.escape(text), siPrefixEnableRanges=[(np.inf, np.inf)])  # never write 0.05 as 50
        positive = np.concatenate([[], *(values[values > 0] for values in curve.lines.values())])
        logarithmic = bool(curve.log_y and len(positive) and positive.max() > 100 * positive.min())
        plot.setLogMode(y=logarithmic)  # over less than two decades, its labels would overlap
        plot.getAxis("left").setStyle(maxTextLevel=0 if logarithmic else 2)
        key = []
        for (name, values), colour in zip(curve.lines.items(), cycle(_LINE_COLOURS)):
            few = len(values) <= 2000  # wide, smooth lines are slow to draw
            dots = (
                {"symbol": "o", "symbolSize": 4, "symbolPen": None, "symbolBrush": colour} if len(values) < 30 else {}
            )
            plot.plot(
                curve.x, values, pen=pyqtgraph.mkPen(colour, width=1 + few), connect="finite", antialias=few, **dots
            )
            key.append(f"<span style='color: {colour}'>■</span>&nbsp;{html.escape(name).replace(' ', '&nbsp;')}")
        plot.enableAutoRange()
        self._key.setText(f"<small>{' &nbsp; '.join(key[:16])}</small>")
        self._key.setVisible(len(key) > 1)

    def _copy(self) -> None:
        if curve := self.curve:
            rows = [[curve.x_label or "x", *curve.lines], *np.column_stack([curve.x, *curve.lines.values()]).tolist()]
            copy_rows(rows)
