"""Statistics, invariants, thresholds and derived fields."""

from hpst_desktop.plugin import Analysis, hookimpl
from hpst_physics.options import PhysicsOptions


@hookimpl
def hpst_analyses() -> list[Analysis]:
    return [
        Analysis(
            "physics",
            "Velocity statistics, Bernoulli's p + ρs²/2, speed thresholds, and the velocity gradient's invariants.",
            "hpst_physics.overview:run",
            options=PhysicsOptions,
        )
    ]
