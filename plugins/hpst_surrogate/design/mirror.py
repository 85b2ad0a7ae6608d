"""The mirror image of a flow is a flow too, so it can double the cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hpst_desktop.plugin import Case

_THROUGH, _ACROSS = 0.3, 0.1  # mean velocities, over the spread


def mirror_axis(cases: Sequence[Case]) -> int | None:
    """An axis across a flow that passes through meshes of several shapes, if there is one."""
    means, extents = [], set()
    for case in cases:
        means.append(np.nanmean(case.values[:, : case.shape.points.shape[1]], axis=0))
        extents.add(case.shape.faces.sum())
    mean = np.abs(np.mean(means, axis=0))
    return int(mean.argmin()) if len(extents) > 1 and mean.max() > _THROUGH and mean.min() < _ACROSS else None


def with_images(cases: Sequence[Case], axis: int | None) -> Iterator[Case]:
    """Each case, and its image in the middle plane of its mesh.

    One more parameter is 1 for an image, so that nothing is assumed of the other parameters or of the boundaries.
    """
    for case in cases:
        yield replace(case, parameters=np.append(case.parameters, 0))
        if axis is not None:
            shape, flip = case.shape, np.where(np.arange(case.values.shape[1]) == axis, -1, 1)
            turn, ends = flip[: shape.points.shape[1]], shape.faces.min(axis=0) + shape.faces.max(axis=0)
            points, faces = (x * turn + ends * (turn < 0) for x in (shape.points, shape.faces))
            image = replace(shape, points=points, faces=faces, areas=shape.areas * turn)
            yield Case(image, np.append(case.parameters, 1), case.values * flip, case.components)
