"""The options of the analyses."""

from dataclasses import dataclass

from hpst_desktop.plugin import option

_DENSITY = "The density in kg/m³. Default: the file's own."
_VISCOSITY = "The kinematic viscosity, in m²/s or, with no such units, in the file's own. Default: the file's own."


@dataclass(frozen=True)
class PhysicsOptions:
    levels: tuple[float, ...] = option((0.5, 1.0, 1.5), "Fixed speeds; the share of samples above each is given.")
    deviations: float = option(1.0, "The adaptive threshold is the mean speed plus this many standard deviations.")
    density: float | None = option(None, _DENSITY, above=0)
    only: tuple[str, ...] = option((), "Derive just these fields, and no statistics, which is faster on a large mesh.")


@dataclass(frozen=True)
class ThresholdOptions:
    field: str = option("speed", "A field of the file or of the default analysis; a vector by its size.", names="field")
    level: float | None = option(None, "A fixed threshold, in the field's unit.")
    percentile: float | None = option(None, "The threshold as a percentile of the samples.", minimum=0, maximum=100)
    deviations: float | None = option(None, "k in the adaptive threshold, mean + k std. Default: 1.")
    below: bool = option(False, "Select what lies below the threshold. The adaptive one is then mean - k std.")
    absolute: bool = option(False, "Take the field's absolute value first.")
    regions: int = option(20, "List this many regions, the largest first.", minimum=1)


@dataclass(frozen=True)
class VortexOptions:
    weakest: float = option(
        0.05, "Leave out vortices with less than this share of the largest circulation.", minimum=0, maximum=1
    )
    most: int = option(50, "List at most this many, the strongest first.", minimum=1)


@dataclass(frozen=True)
class FluidOptions:
    viscosity: float | None = option(None, _VISCOSITY, minimum=0)
    density: float | None = option(None, _DENSITY, above=0)


@dataclass(frozen=True)
class MotionOptions(FluidOptions):
    steady: bool = option(False, "Take the time derivative as zero, even in a series.")
    surrogate: str | object = option(
        "auto",
        "Take the velocity from a .hpst file, or from a model of this name fitted to it. auto fits the default model "
        "to particle tracks, and for pressure also to noisy data; none never fits.",
        names="file",
    )


@dataclass(frozen=True)
class PressureOptions(MotionOptions):
    mean: bool = option(False, "The mean pressure of a series, with its Reynolds stresses. It needs no time step.")


@dataclass(frozen=True)
class ScaleOptions:
    patch: str | None = option(None, "The body. Default: the walls that the flow surrounds.", names="patch")
    reference_speed: float | None = option(None, "U, in the velocity's unit. Default: that of the inflow.", above=0)
    reference_length: float | None = option(
        None, "L, in the unit of positions. Default: the body's width across the inflow.", above=0
    )


@dataclass(frozen=True)
class AuditOptions(ScaleOptions, FluidOptions):
    reference_area: float | None = option(
        None, "A in 3D, in the unit of positions squared. Default: L², or else the body's frontal area.", above=0
    )
    gamma: float = option(1.4, "The ratio of specific heats of a compressible gas.", above=1)
    history: bool = option(False, "Also follow the forces through every step of a series.")


@dataclass(frozen=True)
class ValidateOptions:
    threshold: float = option(2.0, "A vector is spurious if its normalised residual is above this.", above=0)
    noise: float | None = option(
        None, "ε, in the velocity's unit. Default: 0.1 for pixels, and else estimated from the vectors.", minimum=0
    )


@dataclass(frozen=True)
class DifferenceOptions:
    against: str | object | None = option(None, "The other source, or a .hpst model.", names="file")
    against_step: int | None = option(None, "Its time step. Default: the nearest in time or number, or else the last.")
    against_option: tuple[str, ...] = option((), "A reading option for it, such as length-unit=mm.", repeated=True)
    shift: tuple[float, ...] = option((), "Move it by x,y[,z], in the unit of this source's positions.")


@dataclass(frozen=True)
class SeriesOptions:
    skip: int = option(0, "Leave out this many steps at the start, such as an initial transient.", minimum=0)


@dataclass(frozen=True)
class SpectrumOptions(ScaleOptions, SeriesOptions):
    probe: tuple[float, ...] = option((), "Use only the sample nearest to x,y[,z]. Default: the whole field.")


@dataclass(frozen=True)
class PodOptions(SeriesOptions):
    modes: int = option(6, "How many modes to give.", minimum=1, maximum=500)


@dataclass(frozen=True)
class DmdOptions(SeriesOptions):
    rank: int | None = option(
        None, "How many POD modes to fit. Default: those above the noise, up to 12.", minimum=1, maximum=100
    )
    forecast: float | None = option(None, "How long after the last step to forecast. Default: one step.", minimum=0)
