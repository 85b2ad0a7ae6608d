"""The names that a flow offers to an expression, and their components along the flow's own axes."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hpst_desktop.plugin import Array, Flow, three_wide
from hpst_prover.language.terms import M, S, Sort, V

_SHORT_NAMES = {"u": "velocity", "p": "pressure", "rho": "density"}


class Quantity(NamedTuple):
    sort: Sort
    load: Callable[[], Array]  # shape (N, components), or (1, components) if it is the same everywhere


def dimension_of(flow: Flow) -> int:
    return 3 if flow.axis else flow.dimension


def quantities(flow: Flow) -> dict[str, Quantity]:
    found = {}
    for name, values in flow.stored_fields.items():
        word, columns = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_"), values.reshape(len(flow), -1)
        word = word if word[:1].isalpha() else f"field_{word}"
        if columns.shape[1] in (2, 3):
            found[word] = Quantity(V, partial(_local_vectors, flow, columns))
        elif columns.shape[1] == 9:
            found[word] = Quantity(M, partial(_local_matrices, flow, columns))
        else:
            for place, column in enumerate(columns.T, 1):
                found[word if columns.shape[1] == 1 else f"{word}_{place}"] = Quantity(S, partial(_column, column))
    found |= {short: found[name] for short, name in _SHORT_NAMES.items() if name in found}
    if flow.velocity is not None:
        found["speed"] = Quantity(S, partial(_column, flow.speed))
        if flow.local_velocity.shape[1] > dimension_of(flow):
            found["u_normal"] = Quantity(S, partial(_column, flow.local_velocity[:, 2]))
    if flow.viscosity is not None:
        found.setdefault("nu", Quantity(S, partial(np.full, (1, 1), flow.viscosity)))
    return found


def in_file_axes(flow: Flow, components: Array, sort: Sort) -> Array:
    """From shape (N, components) to a field that overlays the input: (N,), (N, 3), or (N, 9) row by row."""
    if sort == S:
        return components[:, 0]
    if sort == V:
        return flow.frame.to_world(components)
    axes = flow.frame.axes[: dimension_of(flow)]
    return (axes.T @ components.reshape(-1, len(axes), len(axes)) @ axes).reshape(-1, 9)


def _column(values: Array) -> Array:
    return values.astype(float)[:, None]


def _local_vectors(flow: Flow, vectors: Array) -> Array:
    return flow.frame.to_local(three_wide(vectors).astype(float), dimension_of(flow))


def _local_matrices(flow: Flow, matrices: Array) -> Array:
    axes = flow.frame.axes[: dimension_of(flow)]
    return (axes @ matrices.reshape(-1, 3, 3) @ axes.T).reshape(len(flow), -1)
