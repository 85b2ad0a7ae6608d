"""Exact sparse Gaussian elimination that remembers how each row was made."""

from collections.abc import Hashable, Mapping
from heapq import heapify, heappop, heappush
from typing import Generic, NamedTuple, TypeVar

from hpst_prover.algebra.budget import Budget
from hpst_prover.algebra.rational import Number

Key = TypeVar("Key", bound=Hashable)
Label = TypeVar("Label")


class _Row(NamedTuple):
    entries: dict[int, Number]
    subtracted: list[tuple[int, Number]]  # the earlier rows that were taken off the vector, by their pivots


class Span(Generic[Key, Label]):
    """The newest key of a vector is its pivot, so a vector that brings a new key causes no fill-in."""

    def __init__(self, target: Mapping[Key, Number], budget: Budget) -> None:
        self._budget = budget
        self._columns: dict[Key, int] = {}
        self._rows: dict[int, tuple[Label, _Row]] = {}
        self._target = self._row(target)

    def add(self, label: Label, vector: Mapping[Key, Number]) -> bool:
        """Whether the target is now a combination of the vectors."""
        row = self._row(vector)
        if (pivot := self._reduce(row)) is not None:
            self._rows[pivot] = label, row
        if pivot in self._target.entries:
            self._reduce(self._target)
        return not self._target.entries

    def weights(self) -> list[tuple[Label, Number]]:
        """The combination, once `add` has said that there is one. It prefers the vectors that came first."""
        found, weights = [], dict[int, Number]()
        for pivot, weight in self._target.subtracted:
            weights[pivot] = weights.get(pivot, 0) + weight
        for pivot, (label, row) in reversed(self._rows.items()):
            if weight := weights.get(pivot):
                found.append((label, weight))
                for earlier, share in row.subtracted:
                    weights[earlier] = weights.get(earlier, 0) - weight * share
        return found[::-1]

    def _row(self, vector: Mapping[Key, Number]) -> _Row:
        # Negative, so that the newest column is at the top of a heap.
        return _Row({self._columns.setdefault(key, -len(self._columns)): x for key, x in vector.items()}, [])

    def _reduce(self, row: _Row) -> int | None:
        """In place, until its newest column has no row. Returns that column."""
        entries, heap = row.entries, list(row.entries)
        heapify(heap)
        while heap:
            self._budget.tick()
            if (column := heappop(heap)) not in entries:
                continue
            if column not in self._rows:
                return column
            other = self._rows[column][1].entries
            share = entries[column] / other[column]
            row.subtracted.append((column, share))
            for place, x in other.items():
                if place not in entries:
                    entries[place] = -share * x
                    heappush(heap, place)
                elif rest := entries[place] - share * x:
                    entries[place] = rest
                else:
                    del entries[place]
        return None
