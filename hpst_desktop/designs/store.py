"""Read each case once into a folder, from which models then stream them."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, overload

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.designs.space import DesignSpace, shape_of
from hpst_desktop.designs.table import CaseTable
from hpst_desktop.errors import InputError
from hpst_desktop.plugin.designs import Case, Shape
from hpst_desktop.progress import Progress
from hpst_desktop.reading import read

FEWEST_CASES = 2


@dataclass(frozen=True, eq=False)
class Store(Sequence[Case]):
    """The cases in their own units. With a `space`, they come as a model takes them."""

    table: CaseTable
    stored: tuple[Path, ...]
    first: Flow
    shared_mesh: bool
    files: tuple[Path, ...]
    digest: str
    space: DesignSpace | None = None

    def __len__(self) -> int:
        return len(self.stored)

    @overload
    def __getitem__(self, index: int) -> Case: ...
    @overload
    def __getitem__(self, index: slice) -> "Store": ...
    def __getitem__(self, index: int | slice) -> "Case | Store":
        if isinstance(index, slice):
            return self.rows(np.arange(len(self))[index])
        with np.load(self.stored[index]) as file:
            arrays = dict(file)
        values = arrays.pop("values")
        case = Case(Shape(**arrays), self.table.values[index], values, self.first.local_velocity.shape[1])
        return self.space.scaled(case) if self.space else case

    def rows(self, chosen: Array) -> "Store":
        return replace(self, table=self.table.rows(chosen), stored=tuple(np.array(self.stored)[chosen]))

    def fitted_space(self) -> DesignSpace:
        """From these cases alone, so that held-out ones have no say in it."""
        if len(self) < FEWEST_CASES:
            raise InputError(f"{self.table.path}: a fit needs at least {FEWEST_CASES} cases, not {len(self)}")
        dimension, components = self.first.dimension, self.first.local_velocity.shape[1]
        columns = (np.hstack([case.shape.points, case.values])[case.valid] for case in self)
        means, variances = np.array([(x.mean(axis=0), x.var(axis=0)) for x in columns]).swapaxes(0, 1)
        mean, variance = means.mean(axis=0), variances.mean(axis=0) + means.var(axis=0)
        for together in (slice(dimension), slice(dimension, dimension + components)):
            variance[together] = variance[together].mean()
        mean[dimension : dimension + components] = 0  # so that a velocity can be turned
        spread = np.sqrt(np.where(variance > 0, variance, 1))
        ranges = {
            name: (x.min().item(), x.max().item())
            for name, x in zip(self.table.names, self.table.values.T, strict=True)
        }
        places = mean[:dimension], float(spread[0])
        return DesignSpace(
            self.first.frame, self.first.units, ranges, components, *places, mean[dimension:], spread[dimension:]
        )


@contextmanager
def stored(table: CaseTable, reading: Mapping[str, Any], progress: Progress) -> Iterator[Store]:
    """Only one case is in memory at a time. A source with several steps gives its last."""
    with tempfile.TemporaryDirectory(prefix="hpst-cases-") as folder:
        paths = tuple(Path(folder) / f"{index}.npz" for index in range(len(table)))
        first, shared, files = read(table.files[0], **reading), True, [table.path]
        digest = hashlib.sha256(table.values.tobytes())
        for index, (file, path) in enumerate(zip(table.files, paths, strict=True)):
            progress.check()
            progress.report("Reading the cases", index + 1, len(table))
            flow = (read(file, **reading) if index else first).on_meshes_of(first)
            values = _values(flow, first)
            shape, known = shape_of(flow, first.frame, first.units), flow.valid & np.isfinite(values).all(axis=1)
            if not known.any():
                raise InputError(f"{file} has no valid sample")
            np.savez(path, **vars(shape), values=np.where(known[:, None], values, np.nan))
            digest.update(values.tobytes() + shape.points.tobytes())
            shared &= flow.mesh is first.mesh and flow.location == first.location
            files += flow.origin.files
        yield Store(table, paths, first, shared, tuple(files), digest.hexdigest())


def _values(flow: Flow, first: Flow) -> Array:
    """Velocity, then pressure, once it is sure that they mean what they do in the first case."""
    ours, theirs = flow.units, first.units
    differences = {
        "having a pressure": (flow.pressure is None) != (first.pressure is None),
        "their unit of velocity": ours.velocity != theirs.velocity and ours.velocity and theirs.velocity,
        "their unit of pressure": ours.pressure != theirs.pressure and ours.pressure and theirs.pressure,
        "their number of velocity components": flow.local_velocity.shape[1] != first.local_velocity.shape[1],
    }
    for what, differs in differences.items():
        if differs:
            raise InputError(f"{flow.origin.source} and {first.origin.source} differ in {what}")
    return np.column_stack([flow.local_velocity, *([] if flow.pressure is None else [flow.pressure])]).astype(float)
