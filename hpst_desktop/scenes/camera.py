"""A parallel view, as plain numbers that do not depend on the size of the picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.errors import InputError

Pixels = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Camera:
    focus: Array
    axes: Array  # rows: to the right, up, and towards the viewer
    reach: Array  # the half width and half height that must be in view

    @classmethod
    def looking(cls, focus: Array, towards: Array, up: Array, reach: Array) -> "Camera":
        right = np.cross(up, towards)
        axes = np.array([right, np.cross(towards, right), towards])
        return cls(focus, axes / np.linalg.norm(axes, axis=1, keepdims=True), reach)

    @classmethod
    def from_numbers(cls, numbers: Sequence[float]) -> "Camera":
        focus, towards, up, reach = np.split(np.array(numbers, float), [3, 6, 9])
        if len(reach) != 2 or not reach.min() > 0 or not np.cross(up, towards).any():
            raise InputError("--camera takes 11 numbers: the focus, the way to the viewer, up, and two half sizes")
        return cls.looking(focus, towards, up, reach)

    @property
    def numbers(self) -> tuple[float, ...]:
        return tuple(float(f"{x:.9g}") + 0 for x in [*self.focus, *self.axes[2], *self.axes[1], *self.reach])

    def pixel(self, size: Pixels) -> float:
        """The length that one pixel covers, in a picture of that size."""
        return float(np.max(2 * self.reach / np.maximum(size, 1)))

    def point(self, offset: Array) -> Array:
        """The point that is a length to the right of the focus, and a length above it."""
        return self.focus + offset @ self.axes[:2]

    def panned(self, offset: Array) -> "Camera":
        return replace(self, focus=self.point(-offset))

    def zoomed(self, factor: float, offset: Array) -> "Camera":
        """Closer by the factor, with the point at the offset staying where it is."""
        return replace(self, focus=self.point(offset * (1 - 1 / factor)), reach=self.reach / factor)

    def turned(self, sideways: float, upwards: float) -> "Camera":
        """The scene turned about the focus, in radians."""
        right, up, towards = self.axes
        towards = np.cos(sideways) * towards - np.sin(sideways) * right
        towards, up = np.cos(upwards) * towards - np.sin(upwards) * up, np.cos(upwards) * up + np.sin(upwards) * towards
        return Camera.looking(self.focus, towards, up, self.reach)
