"""The normalised median test for spurious PIV vectors (Westerweel and Scarano, 2005)."""

from dataclasses import replace
from itertools import product

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, Result, in_chunks
from hpst_physics.neighbours import adjacency
from hpst_physics.options import ValidateOptions
from hpst_physics.sampling import require_vectors, size_of

_FEWEST = 3  # neighbours that a median can outvote one spurious vector among
_GROSS = 4.0  # a residual that noise and shear layers hardly reach


def run(flow: Flow, options: ValidateOptions) -> Result:
    require_vectors(flow)
    residuals, medians, noise = median_test(flow, options.noise)
    tested, spurious = np.isfinite(residuals), residuals > options.threshold
    if not tested.any():
        raise InputError(f"no vector of {flow.origin.source} has the {_FEWEST} valid neighbours that the test needs")
    numbers = {
        "tested": int(tested.sum()),
        "outliers": int(spurious.sum()),
        "outlier_share": float(spurious[tested].mean()),
        "noise": noise,
    }
    mended = np.where(spurious[:, None], medians, flow.require("velocity"))
    fields = {"median_residual": residuals, "outlier": spurious, "velocity_validated": mended}
    untested = np.count_nonzero(flow.valid & ~tested)
    notes = [f"{untested} vectors have fewer than {_FEWEST} valid neighbours, and are not tested."] if untested else []
    return Result(
        numbers, fields, units=dict.fromkeys(["noise", "velocity_validated"], flow.units.velocity), notes=notes
    )


def repaired(flow: Flow) -> Flow:
    """The flow with its grossly spurious vectors replaced by their neighbours' median."""
    if not flow.valid.any():
        return flow
    residuals, medians, _ = median_test(flow)
    return replace(flow, velocity=np.where(residuals[:, None] > _GROSS, medians, flow.require("velocity")))


def median_test(flow: Flow, noise: float | None = None) -> tuple[Array, Array, float]:
    """Each vector's normalised residual, its neighbours' median, and the ε that was used."""
    velocity = np.where(flow.valid[:, None], flow.require("velocity"), np.nan).astype(float)
    neighbours, medians, scatter = _neighbours(flow), *np.empty((2, *velocity.shape))
    components = np.pad(velocity.T, ((0, 0), (0, 1)), constant_values=np.nan)  # for the neighbour -1

    def work(rows: slice) -> None:
        for k, component in enumerate(components):
            around = component.take(neighbours[rows])
            medians[rows, k] = _median(around)
            scatter[rows, k] = _median(np.abs(around - medians[rows, k, None]))

    in_chunks(work, len(flow))
    if noise is None and (flow.units.velocity or "") in ("px", "px/frame"):
        noise = 0.1
    if noise is None:
        # 0.1 px is about 2% of a usual displacement. In a noisier field, ε is the noise itself.
        typical = np.maximum.reduce(list(scatter.T))[np.isfinite(scatter[:, 0])]
        noise = float(max(0.02 * np.median(flow.speed[flow.valid]), np.median(typical) if len(typical) else 0))
    return size_of((velocity - medians) / (scatter + noise).clip(min=1e-150)), medians, noise


def _median(rows: Array) -> Array:
    """Of each row's finite values."""
    ordered, counts = np.sort(rows, axis=1).ravel(), np.einsum("nk->n", np.isfinite(rows), dtype=np.int32)
    starts = np.arange(len(rows)) * rows.shape[1]
    return np.where(
        counts >= _FEWEST, (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2, np.nan
    )


def _neighbours(flow: Flow) -> Array:
    """Shape (N, K), with -1 for none: the block of 3 x 3 on a grid, and elsewhere the nearest within two links."""
    if flow.location == "points" and (lattice := flow.mesh.lattice):
        index = lattice.index.squeeze()
        padded, table = np.pad(index, 1, constant_values=-1), np.empty((len(flow), 3**index.ndim), np.intp)
        for k, shift in enumerate(product(range(3), repeat=index.ndim)):
            table[index, k] = padded[tuple(slice(s, s + n) for s, n in zip(shift, index.shape, strict=True))]
        return np.delete(table, table.shape[1] // 2, axis=1)
    linked = adjacency(flow)
    starts, ends = (linked + linked @ linked).nonzero()
    starts, ends = starts[starts != ends], ends[starts != ends]
    order = np.lexsort([size_of(flow.coordinates[ends] - flow.coordinates[starts]), starts])
    starts, ends = starts[order], ends[order]
    table = np.full((len(flow), 3**flow.dimension - 1), -1)
    ranks = np.arange(len(starts)) - np.searchsorted(starts, starts)
    near = ranks < table.shape[1]
    table[starts[near], ranks[near]] = ends[near]
    return table
