"""The time slider, with playback."""

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QSlider, QToolButton, QWidget

from hpst_desktop.qt.widgets import label, row, silenced
from hpst_desktop.workbench.viewer import Viewer

_FRAME_MILLISECONDS = 60


class TimeBar(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(visible=False)
        self._viewer = viewer
        self.play = QToolButton(text="Play", checkable=True, toolTip="Play or pause (Space)", minimumWidth=56)
        self.slider, self.time = QSlider(Qt.Horizontal, pageStep=1), label(wrap=False)
        self.time.setMinimumWidth(self.fontMetrics().horizontalAdvance("step 000 of 0–000, t = 000.000"))
        self.setLayout(row(self.play, (self.slider, 1), self.time))
        self.layout().setContentsMargins(4, 2, 6, 2)
        self._clock = QTimer(self, interval=_FRAME_MILLISECONDS, timeout=self._tick)
        self.play.toggled.connect(viewer.play)
        self.slider.valueChanged.connect(viewer.go_to)
        viewer.changed.connect(self._refresh)

    def _tick(self) -> None:
        if not self._viewer.behind:  # slow data plays slowly, and skips nothing
            self._viewer.advance()

    def _refresh(self) -> None:
        viewer = self._viewer
        self.setVisible(viewer.item is not None and len(viewer.item.root.steps) > 1)
        if viewer.item is None or not viewer.item.root.is_open:
            return
        series = viewer.item.root.opened()
        with silenced(self.slider, self.play):
            self.slider.setRange(0, len(series) - 1)
            self.slider.setValue(viewer.step)
            self.play.setChecked(viewer.playing)
        self.play.setText("Pause" if viewer.playing else "Play")
        self.setEnabled(len(viewer.steps) > 1)
        self.setToolTip("" if self.isEnabled() else "This result does not change from step to step.")
        time = f", t = {series.times[viewer.step]:.6g}" if series.timed else ""
        self.time.setText(f"{'case' if viewer.item.root.table else 'step'} {viewer.step} of 0–{len(series) - 1}{time}")
        if viewer.playing != self._clock.isActive():
            self._clock.start() if viewer.playing else self._clock.stop()
