"""A reader: Middlebury's .flo files, which optical-flow codes write.

hpst --plugin examples/flo_reader.py info frame.flo --scale 1e-4 --pulse-delay 0.001
"""

import numpy as np

from hpst_desktop.plugin import InputError, Mesh, Reader, Units, hookimpl, interpret

_TAG, _UNKNOWN = b"PIEH", 1e9


def read(path, options):
    """The tag, the width and the height, and then u and v for each pixel, row by row."""
    data = path.read_bytes()
    width, height = np.frombuffer(data, "<i4", 2, offset=4).tolist()
    if len(data) != 12 + 8 * width * height:
        raise InputError(f"it should hold {width} x {height} vectors, but has {len(data)} bytes")
    vectors = np.frombuffer(data, "<f4", offset=12).reshape(-1, 2)
    pixels = np.column_stack([axis.ravel() for axis in np.meshgrid(np.arange(width), np.arange(height))])
    known = np.where(np.abs(vectors) < _UNKNOWN, vectors, np.nan)
    return interpret(Mesh(pixels), options, points={"velocity": known}, units=Units("px", "px/frame"))


@hookimpl
def hpst_readers():
    return [Reader("flo", "Middlebury optical flow", read, (".flo",), lambda path, start: start.startswith(_TAG))]
