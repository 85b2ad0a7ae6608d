"""Linear algebra on a batch of small matrices. The last axis runs over the batch, so each loop is a vector one."""

import math

from hpst_desktop.data.arrays import Array
from hpst_desktop.derivatives.compiled import lean


@lean
def inner(left: Array, right: Array, out: Array) -> None:
    """The sum over the first axis of left * right."""
    odd = len(left) % 4
    for n in range(len(out)):
        out[n] = 0.0
    for k in range(odd):
        for n in range(len(out)):
            out[n] += left[k, n] * right[k, n]
    for k in range(odd, len(left), 4):
        for n in range(len(out)):
            out[n] += (
                left[k, n] * right[k, n]
                + left[k + 1, n] * right[k + 1, n]
                + left[k + 2, n] * right[k + 2, n]
                + left[k + 3, n] * right[k + 3, n]
            )


@lean
def product(left: Array, right: Array, out: Array) -> None:
    for k in range(len(out)):
        for n in range(out.shape[1]):
            out[k, n] = left[k, n] * right[k, n]


@lean
def cholesky(matrix: Array, size: int, least_pivot: Array, good: Array) -> None:
    """Factor the lower triangle in place, with the diagonal inverted. A small pivot clears `good`."""
    for a in range(size):
        for b in range(a + 1):
            for c in range(b):
                for n in range(len(good)):
                    matrix[a, b, n] -= matrix[a, c, n] * matrix[b, c, n]
            if b < a:
                for n in range(len(good)):
                    matrix[a, b, n] *= matrix[b, b, n]
        for n in range(len(good)):
            good[n] &= matrix[a, a, n] > least_pivot[n]
        for n in range(len(good)):
            matrix[a, a, n] = 1 / math.sqrt(matrix[a, a, n])


@lean
def substitute(lower: Array, size: int, columns: Array, transposed: bool) -> None:
    """Divide the first `size` rows of the columns by a Cholesky factor, or by its transpose."""
    for step in range(size):
        a = size - 1 - step if transposed else step
        for b in range(a + 1, size) if transposed else range(a):
            factor = lower[max(a, b), min(a, b)]
            for k in range(columns.shape[1]):
                for n in range(len(factor)):
                    columns[a, k, n] -= factor[n] * columns[b, k, n]
        for k in range(columns.shape[1]):
            for n in range(columns.shape[2]):
                columns[a, k, n] *= lower[a, a, n]
