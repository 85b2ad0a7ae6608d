"""The strip beside a pane: its colour bar, its time, the axes and a length scale. Sizes are in logical pixels."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageDraw, ImageFont

from hpst_desktop.data.arrays import Array
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.drawing import Drawing
from hpst_desktop.scenes.palette import Palette

BELOW, BESIDE = 58, 132  # its height under a pane, and its width at a pane's side


def legend(
    drawing: Drawing, camera: Camera, pixel: float, size: Pixels, beside: bool, scale: float, palette: Palette
) -> Array:
    """An RGB image. `pixel` is the length that a logical pixel of the pane covers."""
    sheet, (width, height) = _Sheet(size, scale, palette), size
    flow, colouring, captions = drawing.flow, drawing.colouring, drawing.caption.splitlines()
    if beside:
        lines = colouring.title.replace(": ", "\n", 1).replace(" [", "\n[", 1).split("\n") if colouring else []
        roomy = height > 300
        top = max(6, height / 2 - 230)
        for line in [*lines, *_at_most(captions if roomy else [], int(height - 220) // 17)]:
            sheet.text(8, top, line, "lt", 13, width - 12)
            top += 17
        bottom = min(height - (100 if roomy else 12), top + 320)
        if colouring and bottom > top + 30:
            sheet.bar(drawing, (8, top + 11, 22, bottom), upright=True)
        if roomy:
            sheet.axes(camera, 30, height - 54)
            sheet.ruler(pixel, flow.units.length, 8, height - 8)
    else:
        half = min(0.5 * width - 30, max(0.22 * width, 130), 240)
        roomy = width / 2 - half > 165
        if colouring:
            sheet.text(width / 2, 3, ",  ".join([colouring.title, *([] if roomy else captions)]), "mt", 14, width)
            sheet.bar(drawing, (width / 2 - half, 23, width / 2 + half, 35), upright=False)
        if roomy:
            sheet.axes(camera, 30, 31)
            sheet.ruler(pixel, flow.units.length, 68, 40)
            for index, line in enumerate(lines := _at_most(captions, 3)):
                sheet.text(width - 10, 37 + 16 * index - 8 * len(lines), line, "rm", 13, width / 2 - half - 30)
    return np.asarray(sheet.image)


def _at_most(lines: list[str], count: int) -> list[str]:
    """Those that are too many join the last."""
    return lines if len(lines) <= count else [*lines[: count - 1], ", ".join(lines[count - 1 :])]


def ticks(low: float, high: float, count: int) -> dict[float, str]:
    """Round values in the range, with just the digits that tell them apart."""
    values = MaxNLocator(count, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    step = values[1] - values[0]
    digits = max(math.ceil(math.log10(max(abs(low), abs(high)) / step)) + 2, 4)
    inside = (x if abs(x) > 1e-6 * step else 0.0 for x in values if low - 1e-6 * step <= x <= high + 1e-6 * step)
    return {x: f"{x:.{digits}g}".replace("e+0", "e").replace("e-0", "e-").replace("-", "−") for x in inside}


class _Sheet:
    def __init__(self, size: Pixels, scale: float, palette: Palette) -> None:
        self.image = Image.new("RGB", [math.ceil(x * scale) + 1 for x in size], palette.paper)
        self._pen, self._scale, self._palette = ImageDraw.Draw(self.image), scale, palette

    def text(self, x: float, y: float, text: str, anchor: str, height: int = 12, room: float = math.inf) -> None:
        text = " ".join(text.split("\n"))[:200]
        while height > 9 and self._width(text, height) > room:
            height -= 1
        while len(text) > 2 and self._width(text, height) > room:
            text = text[:-2] + "…"
        place, font = (x * self._scale, y * self._scale), _font(round(height * self._scale))
        self._pen.text(place, text, self._palette.ink, font, anchor.replace("t", "a"))

    def line(self, *ends: float) -> None:
        self._pen.line([x * self._scale for x in ends], self._palette.ink, max(round(self._scale), 1))

    def bar(self, drawing: Drawing, box: tuple[float, ...], *, upright: bool) -> None:
        """An end is pointed where values go beyond it."""
        assert drawing.colouring and drawing.spread
        colouring, (left, top, right, bottom), (low, high) = drawing.colouring, box, drawing.colouring.limits
        colours = self._palette.shades(colouring, np.linspace(low, high, 512), drawing.faded_up_to)[None]
        strip = Image.fromarray((255 * (colours.swapaxes(0, 1)[::-1] if upright else colours)).astype(np.uint8))
        corner, far = (np.rint(np.multiply(x, self._scale)).astype(int) for x in (box[:2], box[2:]))
        self.image.paste(strip.resize(tuple(np.maximum(far - corner, 1).tolist())), tuple(corner.tolist()))
        x, y, slack = (left + right) / 2, (top + bottom) / 2, 1e-3 * (high - low)
        if drawing.spread.extremes[0] < low - slack:
            corners = (right, bottom, x, bottom + 7) if upright else (left, top, left - 7, y)
            self._tip(colours[0, 0], left, bottom, *corners)
        if drawing.spread.extremes[1] > high + slack:
            corners = (left, top, x, top - 7) if upright else (right, bottom, right + 7, y)
            self._tip(colours[0, -1], right, top, *corners)
        longest = max(self._width(text, 12) for text in ticks(low, high, 6).values())
        count = (bottom - top) / 24 if upright else (right - left) / (longest + 16)
        labels = {0.25: "no", 0.75: "yes"} if colouring.is_flag else ticks(low, high, int(np.clip(count, 3, 8)))
        for value, text in labels.items():
            share = (value - low) / (high - low)
            if upright:
                self.line(right, y := bottom + share * (top - bottom), right + 3, y)
                self.text(right + 6, y, text, "lm")
            else:
                self.line(x := left + share * (right - left), bottom, x, bottom + 3)
                self.text(x, bottom + 4, text, "mt")

    def axes(self, camera: Camera, x: float, y: float) -> None:
        for name, (right, up) in zip("xyz", camera.axes[:2].T, strict=True):
            if (length := math.hypot(right, up)) > 0.15:
                self.line(x, y, x + 16 * right, y - 16 * up)
                self.text(x + (16 + 7 / length) * right, y - (16 + 8 / length) * up, name, "mm", 11)

    def ruler(self, pixel: float, unit: str | None, x: float, y: float) -> None:
        power = 10.0 ** math.floor(math.log10(75 * pixel))
        length = max(power * step for step in (1, 2, 5) if power * step <= 75.001 * pixel)
        self.line(x, y - 4, x, y, x + length / pixel, y, x + length / pixel, y - 4)
        self.text(x, y - 20, f"{length:g} {unit or ''}", "lt", 11)

    def _tip(self, colour: Array, *corners: float) -> None:
        self._pen.polygon([round(x * self._scale - 0.5) for x in corners], tuple(int(255 * x) for x in colour))

    def _width(self, text: str, height: int) -> float:
        return _font(round(height * self._scale)).getlength(text) / self._scale


@cache
def _font(height: int) -> Any:
    """VTK's own fonts lack Greek letters and superscripts."""
    path = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"
    return ImageFont.truetype(path, height, layout_engine=ImageFont.Layout.BASIC)
