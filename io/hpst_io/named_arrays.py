"""Make a series of the named arrays in a MATLAB or numpy file."""

import re
from collections.abc import Mapping

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, ReadOptions, Series, Units, parse_label
from hpst_io.tables.columns import flow_from_columns, one_flow
from hpst_io.tables.positions import position_names

_POINTS = re.compile(r"x|xy|xyz|points|positions?|pos|coord(inate)?s|nodes")
_TIMES = re.compile(r"t|times?")


def series_from_arrays(stored: Mapping[str, Array], options: ReadOptions, units: Units | None = None) -> Flow | Series:
    """Positions are an (N, 2 or 3) array, or x, y (and z) as lists, grids or grid lines.

    Every array that has their shape is a field. One more axis holds components or time, and two hold both.
    """
    arrays = {_plain(name): np.squeeze(x) for name, x in stored.items() if x.dtype.kind in "biuf" and x.size}
    positions, notes = _positions(arrays)
    shape = next(iter(positions.values())).shape
    clock = next((n for n, x in arrays.items() if _TIMES.fullmatch(n) and x.ndim <= 1), None)
    if clock is None:
        clock = next(
            (n for n, x in arrays.items() if _TIMES.fullmatch(n.lower()) and x.ndim <= 1 and x.shape != shape), None
        )
    times = np.atleast_1d(arrays.pop(clock)) if clock and arrays[clock].shape != shape else None
    fields = {name: x for name, values in arrays.items() if (x := _by_sample(values, shape)) is not None}
    count = len(times) if times is not None else _step_count(fields)

    def columns(step: int) -> dict[str, Array]:
        found = {name: values.ravel() for name, values in positions.items()}
        for name, values in fields.items():
            values = _at_step(values, step, count)
            if values.ndim == 1:
                found[name] = values
            elif values.ndim == 2 and values.shape[1] <= 9:
                found |= {f"{name}:{index}": column for index, column in enumerate(values.T)}
        return found

    if count == 1 and times is None:
        return Series.of(flow_from_columns(columns(0), options, units=units)).map(lambda flow: flow.with_notes(*notes))

    def load(step: int) -> Flow:
        return one_flow(columns(step), options, units=units).with_notes(*notes)

    return Series.numbered(count, load) if times is None else Series(times.tolist(), load)


def _plain(name: str) -> str:
    return re.sub(r"_(star|data)$", "", name)


def _positions(arrays: dict[str, Array]) -> tuple[dict[str, Array], list[str]]:
    """Take the positions out of the arrays, as equally shaped x, y (and z)."""
    if not (found := position_names(arrays)):
        for name, values in arrays.items():
            if _POINTS.fullmatch(parse_label(name).key) and values.ndim == 2 and {2, 3} & set(values.shape):
                del arrays[name]
                return dict(zip("xyz", values.T if values.shape[1] in (2, 3) else values, strict=False)), []
        raise InputError(f"none of its arrays ({', '.join(list(arrays)[:12])}) are known as positions, such as x and y")
    axes = {name: arrays.pop(name) for name in found[0].values()}
    lines = {name: values for name, values in axes.items() if values.ndim}
    sizes, notes = [values.size for values in lines.values()], []
    if all(x.ndim == 1 and (np.all(np.diff(x) > 0) or np.all(np.diff(x) < 0)) for x in lines.values()):
        orders = {
            "xy": [1, 0, *range(2, len(sizes))],
            "reversed": list(range(len(sizes)))[::-1],
            "ij": list(range(len(sizes))),
        }
        for order in orders.values() if len(sizes) > 1 else ():
            shape = tuple(sizes[axis] for axis in order)
            if any(_by_sample(values, shape) is not None for values in arrays.values()):
                grids = np.meshgrid(*lines.values(), indexing="ij")
                lines = {name: grid.transpose(order) for name, grid in zip(lines, grids, strict=True)}
                if sizes[0] == sizes[1]:
                    notes = ["The grid is square, so its rows are taken to run along y, as meshgrid makes them."]
                break
    if len({values.shape for values in lines.values()}) != 1:
        raise InputError(f"the shapes of {', '.join(axes)} fit neither each other nor any field")
    if all(x.ndim > 1 and np.all(x == x[..., :1]) for x in lines.values()):  # repeated for every time
        lines = {name: values[..., 0] for name, values in lines.items()}
    shape = next(iter(lines.values())).shape
    return {name: np.broadcast_to(lines.get(name, values), shape) for name, values in axes.items()}, notes


def _by_sample(values: Array, shape: tuple[int, ...]) -> Array | None:
    """The array with the samples along its first axis, if some run of its axes has the positions' shape."""
    for start in range(values.ndim - len(shape) + 1):
        if values.shape[start : start + len(shape)] == shape:
            moved = np.moveaxis(values, range(start, start + len(shape)), range(len(shape)))
            return moved.reshape(-1, *moved.shape[len(shape) :])
    return None


def _step_count(fields: Mapping[str, Array]) -> int:
    """With no times given, an extra axis is time if u and v both have it, or if it is too long for components."""
    keys = {parse_label(name).key: values for name, values in fields.items()}
    for first, second in (("u", "v"), ("ux", "uy"), ("vx", "vy")):
        if first in keys and second in keys:
            return keys[first].shape[1] if keys[first].ndim == 2 else 1
    for values in fields.values():
        if values.ndim == 3:
            return values.shape[2] if values.shape[1] in (2, 3) else values.shape[1]
    return 1


def _at_step(values: Array, step: int, count: int) -> Array:
    axes = [axis for axis in range(1, values.ndim) if values.shape[axis] == count]
    return values.take(step, axes[-1]) if axes and count > 1 else values
