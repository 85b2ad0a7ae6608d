"""The options of the analyses."""

from dataclasses import dataclass

from hpst_desktop.plugin import option


@dataclass(frozen=True)
class PhysicsOptions:
    levels: tuple[float, ...] = option((0.5, 1.0, 1.5), "Fixed speeds; the share of samples above each is given.")
    deviations: float = option(1.0, "The adaptive threshold is the mean speed plus this many standard deviations.")
    density: float | None = option(
        None, "The density in kg/m³, where the file has static pressure but no density.", above=0
    )
