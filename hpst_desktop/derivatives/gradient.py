"""The gradient of sample values, by the best stencil that each sample's neighbours allow."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.compiled import given, in_chunks
from hpst_desktop.derivatives.fits import fitted
from hpst_desktop.derivatives.graph import Graph, cloud_graph, is_cloud
from hpst_desktop.derivatives.lines import along_lines
from hpst_desktop.derivatives.stencil import Stencils, apply


def gradient(flow: Flow, values: Array) -> Array:
    columns = given(values.reshape(len(flow), -1))
    usable = flow.valid if np.isfinite(columns.sum()) else flow.valid & np.isfinite(columns).all(axis=1)
    found = np.empty((len(flow), columns.shape[1], flow.dimension))
    chunks, lacking = _stencils(flow, usable)

    def work(rows: slice) -> None:
        for stencils in chunks[rows.start]:
            apply(*stencils, columns, found.reshape(-1, flow.dimension))

    in_chunks(work, len(flow))
    found[lacking] = np.nan
    return found[:, 0] if values.ndim == 1 else found


def missing_gradients(flow: Flow) -> dict[str, int]:
    """How many valid samples have no gradient, by the reason."""
    graph, lacking = flow.graph, _stencils(flow, flow.valid)[1]
    lacking = lacking[flow.valid[lacking]]
    if not len(lacking):
        return {}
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


def _stencils(flow: Flow, usable: Array) -> tuple[dict[int, list[Stencils]], Array]:
    """The stencils of each chunk of samples, by its first one, and the samples that have none."""
    lacking = 0 if usable is flow.valid else np.count_nonzero(flow.valid & ~usable)
    # A cloud's links must close over a field's gaps if they are many; a few are not worth new links.
    graph = cloud_graph(flow, usable) if is_cloud(flow) and lacking > 0.05 * flow.valid.sum() else flow.graph
    name = "stencils around gaps" if lacking else "stencils"
    return flow.derived(name, partial(_build, flow, graph, given(usable, bool)), graph, usable)


def _build(flow: Flow, graph: Graph, usable: Array) -> tuple[dict[int, list[Stencils]], Array]:
    coordinates, wanted = given(flow.coordinates), usable if graph.flat is None else usable & ~graph.flat
    methods: list[Callable[..., Stencils]] = [along_lines]
    methods += [partial(fitted, degree=degree) for degree in ((3, 2) if flow.dimension == 2 else (2,))]
    methods += [partial(along_lines, short=True), partial(fitted, degree=1)]

    def work(rows: slice) -> tuple[int, list[Stencils], Array]:
        pending, found = rows.start + np.flatnonzero(wanted[rows]), []
        for method in methods:
            if len(pending):
                stencils = method(coordinates, graph, usable, given(pending, np.int64))
                pending = stencils.failed
                found += [stencils] if stencils.offsets[-1] else []
        return rows.start, found, pending

    chunks = in_chunks(work, len(flow))
    lacking = np.concatenate([np.flatnonzero(~wanted), *(failed for _, _, failed in chunks)])
    return {start: found for start, found, _ in chunks}, lacking
