"""The sample flows."""

from dataclasses import dataclass

from hpst_desktop.plugin import Sample, hookimpl, option


@dataclass(frozen=True)
class StreetOptions:
    points: int = option(40_000, "Scattered points.", minimum=10, maximum=50_000_000)
    seed: int = option(0, "The seed of their positions.", minimum=0)


@hookimpl
def hpst_samples() -> list[Sample]:
    return [
        Sample(
            "wake", "OpenFOAM's cylinder wake at Re = 100, over three shedding periods.", "hpst_resources.wake:make"
        ),
        Sample(
            "vortex-street",
            "A staggered street of Lamb-Oseen vortices, exactly divergence-free, on scattered points.",
            "hpst_resources.analytic:vortex_street",
            options=StreetOptions,
        ),
        Sample("paper", "The point-vortex field that the HPST paper's author used.", "hpst_resources.analytic:paper"),
    ]
