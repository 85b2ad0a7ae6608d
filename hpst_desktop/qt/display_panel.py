"""Colours, the threshold, the slice and the patches."""

from functools import partial

import numpy as np
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QCheckBox, QGroupBox, QLineEdit, QListWidget, QListWidgetItem, QSlider, QWidget

from hpst_desktop.options import describe
from hpst_desktop.qt.threshold_box import NOTCHES, ThresholdBox
from hpst_desktop.qt.widgets import Banner, button, choice, column, label, on_entry, row, show_number, silenced, tip
from hpst_desktop.scenes.colours import PATCH_COLOURS
from hpst_desktop.scenes.look import Look
from hpst_desktop.workbench.viewer import Viewer

_OPTIONS = describe(Look)


class DisplayPanel(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.banner = Banner()
        self.colours, self.threshold = ColourBox(viewer, self.banner), ThresholdBox(viewer, self.banner)
        self.volume, self.patches = VolumeBox(viewer, self.banner), PatchBox(viewer)
        self.setLayout(column(self.banner, self.colours, self.threshold, self.volume, self.patches, None, margin=6))


class ColourBox(QGroupBox):
    def __init__(self, viewer: Viewer, banner: Banner) -> None:
        super().__init__("Colours")
        self._viewer = viewer
        self.map, self.low, self.high = choice(_OPTIONS["colours"].choices), QLineEdit(), QLineEdit()
        self.map.setToolTip(tip(_OPTIONS["colours"].help))
        self.rescale = button("Rescale", viewer.rescale, "The range holds still over time. Take it from this step.")
        limits = row(self.low, label("to", wrap=False), self.high)
        self.setLayout(column(row((self.map, 1), self.rescale), limits, margin=6))
        self.map.textActivated.connect(lambda name: viewer.restyle(colours=name))
        for editor in (self.low, self.high):
            on_entry(editor, self._set_limits, banner)
        viewer.drawn.connect(self._refresh)

    def _set_limits(self) -> None:
        self._viewer.restyle(limits=_OPTIONS["limits"].parse([self.low.text(), self.high.text()]))

    def _refresh(self) -> None:
        colouring = self._viewer.frame.main.colouring if self._viewer.frame else None
        self.setEnabled(colouring is not None and not colouring.is_flag)
        self.map.setCurrentText(self._viewer.look.colours)
        for editor, limit in zip((self.low, self.high), colouring.limits if colouring else (), strict=False):
            show_number(editor, limit, 7)


class VolumeBox(QGroupBox):
    def __init__(self, viewer: Viewer, banner: Banner) -> None:
        super().__init__("Volume", visible=False)
        self._viewer = viewer
        self.axis, self.at = choice(["x", "y", "z", "none"]), QLineEdit()
        self.slider = QSlider(Qt.Horizontal, maximum=NOTCHES, pageStep=50, singleStep=5)
        self.slider.setToolTip("You can also drag the slice in the picture, with Ctrl held.")
        self.switches = {
            name: QCheckBox(name.title(), toolTip=tip(_OPTIONS[name].help)) for name in ("isosurface", "boundary")
        }
        self.axis.setMinimumContentsLength(2)
        place = row(label("Slice across", wrap=False), self.axis, label("at", wrap=False), (self.at, 1))
        self.setLayout(column(place, self.slider, row(*self.switches.values()), margin=6))
        self.axis.textActivated.connect(lambda name: viewer.restyle(slice=name))
        on_entry(self.at, lambda: viewer.restyle(slice_at=_OPTIONS["slice_at"].parse(self.at.text())), banner)
        self.slider.valueChanged.connect(self._slide)
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(lambda name, on: viewer.restyle(**{name: on}), name))
        viewer.drawn.connect(self._refresh)

    def _slide(self, notch: int) -> None:
        if (frame := self._viewer.frame) and frame.slice_bounds:
            self._viewer.restyle(slice_at=float(np.interp(notch, [0, NOTCHES], frame.slice_bounds)))

    def _refresh(self) -> None:
        frame = self._viewer.frame
        self.setVisible(frame is not None and frame.main.geometry.is_volume)
        if frame is None or self.isHidden():
            return
        self.axis.setCurrentText(frame.look.slice)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(self._viewer.look, name))
        for widget in (self.at, self.slider):
            widget.setEnabled(frame.slice_bounds is not None)
        if frame.slice_bounds and frame.look.slice_at is not None:
            at = float(np.clip(frame.look.slice_at, *frame.slice_bounds))
            show_number(self.at, at, 5)
            if not (self.slider.isSliderDown() or self._viewer.behind):
                with silenced(self.slider):
                    self.slider.setValue(round(np.interp(at, frame.slice_bounds, [0, NOTCHES])))


class PatchBox(QGroupBox):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__("Boundary patches", visible=False)
        self._viewer, self.names = viewer, QListWidget(iconSize=QSize(12, 12))
        self.setLayout(column(self.names, margin=6))
        self.names.itemChanged.connect(self._choose)
        viewer.drawn.connect(self._refresh)

    @property
    def _entries(self) -> list[QListWidgetItem]:
        return [self.names.item(index) for index in range(self.names.count())]

    def _choose(self, _: QListWidgetItem) -> None:
        self._viewer.restyle(patches=tuple(x.text() for x in self._entries if x.checkState() == Qt.Checked))

    def _refresh(self) -> None:
        names = list(self._viewer.frame.main.flow.patches) if self._viewer.frame else []
        self.setVisible(bool(names))
        with silenced(self.names):
            if names != [entry.text() for entry in self._entries]:
                self.names.clear()
                self.names.addItems(names)
                self.names.setFixedHeight(min(len(names), 7) * (self.fontMetrics().height() + 4) + 6)
            for index, entry in enumerate(self._entries):
                entry.setCheckState(Qt.Checked if entry.text() in self._viewer.look.patches else Qt.Unchecked)
                entry.setData(Qt.DecorationRole, QColor(PATCH_COLOURS[index % len(PATCH_COLOURS)]))
