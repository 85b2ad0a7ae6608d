"""Preconditioned conjugate gradients, as an iterator so that the caller decides when to stop."""

from collections.abc import Callable, Iterator

from torch import Tensor

Map = Callable[[Tensor], Tensor]


def conjugate_gradients(
    matrix: Map, preconditioner: Map, target: Tensor, start: Tensor
) -> Iterator[tuple[Tensor, float]]:
    """Ever better solutions of matrix(x) = target from `start` on, each with its preconditioned squared residual."""
    solution, residual = start, target - matrix(start)
    direction = preconditioner(residual)
    size = (residual * direction).sum()
    yield solution, float(size)
    while True:
        curved = matrix(direction)
        step = size / (direction * curved).sum().clamp(min=1e-300)
        solution, residual = solution + step * direction, residual - step * curved
        steered = preconditioner(residual)
        size, previous = (residual * steered).sum(), size
        direction = steered + size / previous.clamp(min=1e-300) * direction
        yield solution, float(size)
