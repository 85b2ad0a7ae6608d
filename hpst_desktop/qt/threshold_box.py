"""The threshold: a histogram of the field in view, a slider over it, and the share above."""

from typing import Any

import numpy as np
from qtpy.QtCore import QRectF, Qt, Signal
from qtpy.QtGui import QColor, QPainter
from qtpy.QtWidgets import QCheckBox, QGroupBox, QLineEdit, QSlider, QWidget

from hpst_desktop.options import describe
from hpst_desktop.qt.widgets import Banner, button, column, label, on_entry, row, show_number, silenced, tip
from hpst_desktop.scenes.colours import Colouring
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.spread import Threshold
from hpst_desktop.workbench.viewer import Viewer

NOTCHES = 1000
_HANDLE = 7  # half a slider's handle, so that the histogram lines up with the slider's travel


class Histogram(QWidget):
    dragged = Signal(float)  # to a share of its width

    def __init__(self) -> None:
        super().__init__(minimumHeight=64, cursor=Qt.SplitHCursor)
        self._shown: tuple[Threshold, Colouring] | None = None

    def show_threshold(self, threshold: Threshold, colouring: Colouring) -> None:
        self._shown = threshold, colouring
        self.update()

    def paintEvent(self, _: Any) -> None:
        if self._shown is None or not self.isEnabled():
            return
        (threshold, colouring), painter = self._shown, QPainter(self)
        width, counts = self.width() - 2 * _HANDLE, threshold.counts
        middles = np.interp(np.arange(len(counts)) + 0.5, [0, len(counts)], threshold.limits)
        heights = np.sqrt(counts / max(counts.max(), 1)) * self.height()  # so that a free stream hides no tail
        for index, (middle, height, colour) in enumerate(zip(middles, heights, colouring.rgb(middles), strict=True)):
            bar = QRectF(_HANDLE + index * width / len(counts), self.height() - height, width / len(counts), height)
            painter.fillRect(bar, QColor.fromRgbF(*colour, 1.0 if middle > threshold.level else 0.4))
        painter.fillRect(QRectF(_HANDLE + threshold.position * width - 1, 0, 2, self.height()), self.palette().text())

    def mouseMoveEvent(self, event: Any) -> None:
        self.dragged.emit(float(np.clip((event.x() - _HANDLE) / (self.width() - 2 * _HANDLE), 0, 1)))

    mousePressEvent = mouseMoveEvent


class ThresholdBox(QGroupBox):
    def __init__(self, viewer: Viewer, banner: Banner) -> None:
        super().__init__("Threshold")
        self._viewer = viewer
        self.histogram, self.slider = Histogram(), QSlider(Qt.Horizontal, maximum=NOTCHES, pageStep=50, singleStep=5)
        self.fading = QCheckBox("Fade up to", toolTip=tip(describe(Look)["threshold"].help))
        self.level, self.share = QLineEdit(), label()
        self.adaptive = button("Adaptive", lambda: self._set(None), "Go back to the mean plus one standard deviation.")
        entry = row(self.fading, (self.level, 1), self.adaptive)
        self.setLayout(column(self.histogram, self.slider, entry, self.share, margin=6))
        self.slider.valueChanged.connect(lambda notch: self._slide(notch / NOTCHES))
        self.histogram.dragged.connect(self._slide)
        self.fading.toggled.connect(lambda on: viewer.restyle(threshold=on))
        on_entry(self.level, lambda: self._set(describe(Look)["level"].parse(self.level.text())), banner)
        viewer.drawn.connect(self._refresh)

    def _slide(self, share: float) -> None:
        if (frame := self._viewer.frame) and frame.threshold:
            self._set(float(f"{np.interp(share, [0, 1], frame.threshold.limits):.7g}"))

    def _set(self, level: float | None) -> None:
        look = self._viewer.look
        self._viewer.restyle(level=level, threshold=look.threshold or not look.isosurface)

    def _refresh(self) -> None:
        frame = self._viewer.frame
        self.setEnabled(bool(frame and frame.threshold))
        if not (frame and (threshold := frame.threshold) and frame.main.colouring):
            self.share.setText("")
            return
        self.histogram.show_threshold(threshold, frame.main.colouring)
        with silenced(self.slider, self.fading):
            self.fading.setChecked(self._viewer.look.threshold)
            if not (self.slider.isSliderDown() or self._viewer.behind):
                self.slider.setValue(round(threshold.position * NOTCHES))
        show_number(self.level, threshold.level)
        self.adaptive.setEnabled(frame.look.level is not None)
        self.share.setText(f"{threshold.share:.1%} of the samples are above.")
