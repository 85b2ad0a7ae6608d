"""The gradient of sample values, by the best stencil that each sample's neighbours allow."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hpst_desktop.data.arrays import Array, all_finite
from hpst_desktop.data.chunks import in_chunks
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.compiled import given
from hpst_desktop.derivatives.fits import fitted
from hpst_desktop.derivatives.graph import Graph, cloud_graph, is_cloud
from hpst_desktop.derivatives.grids import on_grid
from hpst_desktop.derivatives.lines import along_lines
from hpst_desktop.derivatives.stencil import Stencils, apply


def gradient(flow: Flow, values: Array) -> Array:
    columns = given(values.reshape(len(flow), -1))
    usable = flow.valid if all_finite(columns) else flow.valid & np.isfinite(columns).all(axis=1)
    found = _gradient(flow, given(usable, bool), columns)[0]
    return found[:, 0] if values.ndim == 1 else found


def missing_gradients(flow: Flow) -> dict[str, int]:
    """How many valid samples have no gradient, by the reason."""
    lacking = _gradient(flow, given(flow.valid, bool), given(np.empty((len(flow), 0))))[1]
    if not len(lacking):
        return {}
    graph = flow.graph
    starts, ends = graph.pairs()
    flat = np.zeros(len(lacking), bool) if graph.flat is None else graph.flat[lacking]
    alone = ~flat & ~np.isin(lacking, starts[flow.valid[ends]])
    shape = "a curve" if flow.dimension == 2 else "a surface or a curve"
    reasons = {
        f"they lie on {shape}, so nothing is known of the flow beside it": flat,
        "they have no valid neighbour": alone,
        f"their valid neighbours are too few, or lie on {shape}": ~flat & ~alone,
    }
    return {reason: int(rows.sum()) for reason, rows in reasons.items() if rows.any()}


def _gradient(flow: Flow, usable: Array, columns: Array) -> tuple[Array, Array]:
    """The gradient, and the usable samples that have none."""
    # Stored entry by entry, so that a divergence or a curl reads only those that it needs.
    found = np.empty((columns.shape[1], flow.dimension, len(flow))).transpose(2, 0, 1)
    left = on_grid(flow, usable, columns, found)
    chunks, lacking = _stencils(flow, usable, left) if left.any() else ({}, np.empty(0, np.intp))

    def work(rows: slice) -> None:
        for stencils in chunks[rows.start]:
            apply(*stencils, columns, found)

    in_chunks(work, len(flow) if chunks else 0)
    found[lacking] = found[np.flatnonzero(~usable)] = np.nan
    return found, lacking


def _stencils(flow: Flow, usable: Array, wanted: Array) -> tuple[dict[int, list[Stencils]], Array]:
    """The stencils of each chunk of samples, by its first one, and the wanted samples that have none."""
    gaps = np.count_nonzero(flow.valid & ~usable)
    # A cloud's links must close over a field's gaps if they are many; a few are not worth new links.
    graph = cloud_graph(flow, usable) if is_cloud(flow) and gaps > 0.05 * flow.valid.sum() else flow.graph
    name = "stencils around gaps" if gaps else "stencils"
    return flow.derived(name, partial(_build, flow, graph, usable, wanted), graph, usable, wanted)


def _build(flow: Flow, graph: Graph, usable: Array, wanted: Array) -> tuple[dict[int, list[Stencils]], Array]:
    coordinates, served = given(flow.coordinates), np.zeros(len(flow), bool)
    possible = wanted if graph.flat is None else wanted & ~graph.flat
    methods: list[Callable[..., Iterator[Stencils]]] = [along_lines]
    methods += [partial(fitted, degree=degree) for degree in ((3, 2) if flow.dimension == 2 else (2,))]
    methods += [partial(along_lines, short=True), partial(fitted, degree=1)]

    def work(rows: slice) -> tuple[int, list[Stencils]]:
        found = []
        for method in methods:
            pending = given(rows.start + np.flatnonzero(possible[rows] & ~served[rows]), np.int64)
            for stencils in method(coordinates, graph, usable, pending) if len(pending) else ():
                served[stencils.samples] = True
                found += [stencils] if len(stencils.samples) else []
        return rows.start, found

    chunks = dict(in_chunks(work, len(flow)))
    return chunks, np.flatnonzero(wanted & ~served)
