"""Limits on the time and size of exact arithmetic."""

import time
from dataclasses import dataclass, field


class GaveUp(Exception):
    """The work cannot go on. The message completes the sentence "No verdict, since ..."."""


class OverBudget(GaveUp):
    """A limit of time or size was reached."""


@dataclass(frozen=True)
class Budget:
    """A call into FLINT cannot be interrupted, so its operands are measured first."""

    seconds: float
    pairs: int = 200_000_000  # of terms, in one product
    terms: int = 2_000_000  # of one polynomial
    bits: int = 100_000  # of one coefficient
    degree: int = 10_000  # of one polynomial
    cancelling_degree: int = 10_000  # of one that is searched for common factors, whose cofactors may be far larger
    is_final: bool = True  # or else a larger one follows if this is spent
    started: float = field(default_factory=time.monotonic)

    @classmethod
    def small(cls, seconds: float) -> "Budget":
        """So small that no one step can take long or fill the memory."""
        return cls(
            min(seconds, 1.0), pairs=100_000, terms=5000, bits=2000, degree=100, cancelling_degree=24, is_final=False
        )

    @property
    def seconds_left(self) -> float:
        return self.started + self.seconds - time.monotonic()

    def tick(self) -> None:
        if self.seconds_left < 0:
            raise out_of_time(self.seconds)

    def limit(self, amount: int, most: int, what: str) -> None:
        if amount > most:
            raise OverBudget(f"the expansion needs over {most:,} {what}")


def out_of_time(seconds: float) -> OverBudget:
    return OverBudget(f"the time limit of {seconds:g} s ran out; --seconds raises it")
