"""Analyses of one flow and of a series."""

# ruff: noqa: RUF001 - the formulas use Greek letters

from hpst_desktop.plugin import Analysis, hookimpl
from hpst_physics import options


@hookimpl
def hpst_analyses() -> list[Analysis]:
    return [
        Analysis(
            "physics",
            "Velocity statistics, by sample and by area or volume. From G = ∇u = S + Ω: divergence, vorticity, "
            "swirling strength and strain rate √(2 S:S), in 1/time; Q = (|Ω|² − |S|²)/2 and λ₂ of S² + Ω², in 1/time². "
            "Bernoulli's p + ρ|u|²/2, in the pressure's unit.",
            "hpst_physics.overview:run",
            options=options.PhysicsOptions,
        ),
        Analysis(
            "threshold",
            "Where a field passes a fixed level, a percentile, or mean + k std, in the field's unit; and each "
            "connected region's size, centroid and peak.",
            "hpst_physics.threshold:run",
            options=options.ThresholdOptions,
        ),
        Analysis(
            "vortices",
            "Vortex centres, at the peaks of swirling strength. The circulation Γ(r) = ∮u·dl, in velocity × length, is "
            "taken where it levels off, and the core radius where the swirl Γ/2πr peaks.",
            "hpst_physics.vortices.search:run",
            options=options.VortexOptions,
        ),
        Analysis(
            "pressure",
            "Pressure from velocity alone, up to a constant, by integrating ∇p = −ρ(∂u/∂t + u·∇u − ν∇²u). In Pa with a "
            "density, and else kinematic, in velocity².",
            "hpst_physics.pressure:run",
            options=options.PressureOptions,
        ),
        Analysis(
            "residuals",
            "How far a result or a surrogate is from continuity, ∇·u in 1/time; from momentum, "
            "R = ∂u/∂t + u·∇u + ∇p/ρ − ν∇²u in velocity/time; and from vorticity transport, ∇×R in 1/time². Also the "
            "viscosity ν that fits best, in length²/time.",
            "hpst_physics.residuals:run",
            options=options.MotionOptions,
        ),
        Analysis(
            "audit",
            "The flux ∫ρu·n dA through each boundary and the net imbalance; the loss of flux-weighted total pressure; "
            "and the force ∫(p n − τ·n) dA on a body, with its coefficients F/(½ρU²A). In 2D, per unit depth.",
            "hpst_physics.audit:run",
            options=options.AuditOptions,
        ),
        Analysis(
            "validate",
            "Spurious PIV vectors, by the normalised median test |u − m| / (r + ε) > 2, where m is the neighbours' "
            "median and r their median distance from it. The residual has no unit.",
            "hpst_physics.validate:run",
            options=options.ValidateOptions,
        ),
        Analysis(
            "difference",
            "This source less another on any mesh, at this one's samples: u − u_other, with its mean, RMS and largest "
            "size in the velocity's unit, and likewise pressure up to a constant.",
            "hpst_physics.difference:run",
            options=options.DifferenceOptions,
        ),
        Analysis(
            "statistics",
            "Over a series: the mean velocity, and in velocity² the Reynolds stresses <u'u'> and the turbulent kinetic "
            "energy <u'·u'>/2.",
            "hpst_physics.series.statistics:run",
            options=options.SeriesOptions,
        ),
        Analysis(
            "spectrum",
            "Over a series: the power spectrum of the whole field, its dominant frequency f in 1/time, and the "
            "Strouhal number f L/U.",
            "hpst_physics.series.spectrum:run",
            options=options.SpectrumOptions,
        ),
        Analysis(
            "pod",
            "Over a series: proper orthogonal decomposition, u = ū + Σ aₖ(t) φₖ. The modes φₖ have unit mean square by "
            "area or volume, so the aₖ are in the velocity's unit.",
            "hpst_physics.series.pod:run",
            options=options.PodOptions,
        ),
        Analysis(
            "dmd",
            "Over a series: dynamic mode decomposition, u = u₀ + Re Σ φₖ exp((σₖ + 2πi fₖ) t), with growth rates σ and "
            "frequencies f in 1/time, and a forecast.",
            "hpst_physics.series.dmd:run",
            options=options.DmdOptions,
        ),
    ]
