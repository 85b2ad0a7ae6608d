"""The picture, and what the mouse does in it."""

from typing import Any, Literal

import numpy as np
from pyvistaqt.rwi import QVTKRenderWindowInteractor
from qtpy.QtCore import QPointF, Qt, QTimer, Signal
from qtpy.QtGui import QImage

from hpst_desktop.data.arrays import Array
from hpst_desktop.scenes.camera import Camera
from hpst_desktop.scenes.palette import LIGHT, Palette
from hpst_desktop.scenes.pane import Place
from hpst_desktop.scenes.scene import Scene
from hpst_desktop.workbench.frames import Frame
from hpst_desktop.workbench.probing import point_under
from hpst_desktop.workbench.viewer import Viewer

Tool = Literal["move", "line", "slice"]

_CLICK_PIXELS, _RADIANS_PER_PIXEL, _ZOOM_PER_NOTCH = 4, 0.008, 1.2


class Canvas(QVTKRenderWindowInteractor):
    """VTK's own mouse and key handling is bypassed: the camera belongs to the viewer, which saves and shares it."""

    pointed = Signal(str)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.tool: Tool = "move"
        self._stale = True
        self._viewer, self._scene, self._colours = viewer, Scene(self.GetRenderWindow()), LIGHT
        self.places: list[Place] = []
        self._pressed: QPointF | None = None
        self._last, self._dragged, self._place = QPointF(), False, Place(0, 0, 1, 1, beside=False)
        self._staging = QTimer(self, singleShot=True, timeout=self._stage)  # one redraw for any number of changes
        viewer.moved.connect(self._staging.start)
        viewer.drawn.connect(self._stage)  # at once, so that it reaches the screen along with the controls
        self.setMinimumSize(300, 200)

    def set_colours(self, colours: Palette) -> None:
        self._colours = colours
        self._staging.start()

    def pixels(self) -> Array:
        """The picture as it is on the screen, in RGB."""
        self._stage()
        image = self.grabFramebuffer().convertToFormat(QImage.Format_RGB888)
        lines = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8).reshape(image.height(), -1)
        return lines[:, : 3 * image.width()].reshape(image.height(), -1, 3)

    @property
    def behind(self) -> bool:
        """Whether a change has yet to be painted."""
        return self._staging.isActive() or self._stale

    def initializeGL(self) -> None:
        self._stale = True
        super().initializeGL()

    def resizeGL(self, width: int, height: int) -> None:
        self._stale = True
        super().resizeGL(width, height)

    def paintGL(self) -> None:
        """Qt also asks when the widgets around it change. VTK's last frame will do for that."""
        self.GetRenderWindow().GetInteractor().SetEnableRender(self._stale)
        self._stale = False
        super().paintGL()

    def resizeEvent(self, event: Any) -> None:
        self._viewer.resize((float(self.width()), float(self.height())), self.devicePixelRatioF())
        self._stage()
        super().resizeEvent(event)

    def mousePressEvent(self, event: Any) -> None:
        if self.places:
            self._pressed, self._last, self._dragged = event.localPos(), event.localPos(), False
            self._place = self._place_at(event.localPos())

    def mouseDoubleClickEvent(self, event: Any) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: Any) -> None:
        if not (self.places and (frame := self._viewer.frame)):
            return
        position = event.localPos()
        if self._pressed is None:
            self._hover(frame, position)
        elif self._dragged or (position - self._pressed).manhattanLength() > _CLICK_PIXELS:
            self._dragged = True
            self._drag(frame, event)

    def mouseReleaseEvent(self, event: Any) -> None:
        if self._pressed is not None and not self._dragged and event.button() == Qt.LeftButton:
            self._viewer.mark(probe=self._point_at(event.localPos()))
        self._pressed = None

    def wheelEvent(self, event: Any) -> None:
        if self.places and (frame := self._viewer.frame):
            self._place = self._place_at(event.position())
            zoomed = self._camera.zoomed(
                _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), self._offset(event.position())
            )
            if 1e-8 < zoomed.reach.max() / (np.ptp(frame.main.geometry.bounds, axis=1).max() or 1) < 100:
                self._viewer.aim(zoomed)

    def keyPressEvent(self, event: Any) -> None:
        event.ignore()

    keyReleaseEvent = keyPressEvent

    @property
    def _camera(self) -> Camera:
        """The viewer's own is ahead of the frame's during a drag, but may be for a data set that is not drawn yet."""
        frame = self._viewer.frame
        assert frame
        outlook = self._viewer.outlooks.get(frame.content.item.root)
        return (outlook and outlook.camera) or frame.camera

    def _hover(self, frame: Frame, position: QPointF) -> None:
        self._place, axes = self._place_at(position), frame.main.geometry.frame.axis_names or "xyz"
        point = self._point_at(position) if frame.main.surface.plane else None
        named = {} if point is None else dict(zip("xyz", point, strict=True))
        self.pointed.emit("   ".join(f"{axis} = {x:.5g}" for axis, x in named.items() if axis in axes))

    def _drag(self, frame: Frame, event: Any) -> None:
        position, left, held = event.localPos(), event.buttons() & Qt.LeftButton, event.modifiers()
        moved = self._offset(position) - self._offset(self._last)
        if left and (self.tool == "line" or held & Qt.ShiftModifier):
            start, end = self._point_at(self._pressed), self._point_at(position)
            if start is not None and end is not None:
                self._viewer.mark(line=np.array([start, end]))
        elif left and frame.main.geometry.is_volume and (self.tool == "slice" or held & Qt.ControlModifier):
            self._viewer.push_slice(moved)
        elif left and frame.main.geometry.frame.dimension == 3:
            turn = (position - self._last) * _RADIANS_PER_PIXEL
            self._viewer.aim(self._camera.turned(turn.x(), -turn.y()))
        else:
            self._viewer.aim(self._camera.panned(moved))
        self._last = position

    def _place_at(self, position: QPointF) -> Place:
        x, y = position.x(), self.height() - position.y()
        inside = (p for p in self.places if 0 <= x - p.left <= p.width and 0 <= y - p.bottom <= p.height)
        return next(inside, self.places[0])

    def _offset(self, position: QPointF) -> Array:
        """From the middle of the pane that the mouse is working in, in the flow's lengths."""
        left, bottom, width, height = self._place.view
        pixels = np.array([position.x() - left - width / 2, self.height() - position.y() - bottom - height / 2])
        return pixels * self._camera.pixel((width, height))

    def _point_at(self, position: QPointF) -> Array | None:
        assert self._viewer.frame
        return point_under(self._viewer.frame.main, self._camera.point(self._offset(position)), self._camera.axes[2])

    def _stage(self) -> None:
        self._staging.stop()
        self._stale = True
        frame, size = self._viewer.frame, (max(self.width(), 1), max(self.height(), 1))
        if frame is None:
            self.places = self._scene.show([], None, size, palette=self._colours)
        else:
            self.places = self._scene.show(
                frame.drawings, self._camera, size, self.devicePixelRatioF(), self._colours, frame.marks
            )
        self.update()
