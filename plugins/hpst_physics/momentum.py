"""The terms of the momentum equation per unit mass, along the flow's own axes, shape (N, dimension)."""

from dataclasses import replace

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, Progress, Series, vorticity
from hpst_physics.fluid import eddy_viscosity, molecular_viscosity, turbulence_notes, varying_density
from hpst_physics.options import FluidOptions
from hpst_physics.rates import Motion
from hpst_physics.series.statistics import moments
from hpst_physics.series.steps import Steps


def acceleration(motion: Motion) -> Array:
    """∂u/∂t + u·∇u."""
    flow = motion.flow
    carried = min(flow.velocity_gradient.shape[2], flow.local_velocity.shape[1])
    gradient, velocity = flow.velocity_gradient[:, : flow.dimension, :carried], flow.local_velocity[:, :carried]
    convective = np.einsum("nij,nj->ni", gradient, velocity)
    if motion.rate is None:
        return convective
    return convective + flow.frame.to_local(motion.rate, flow.dimension) * (flow.units.period or 1)


def laplacian(flow: Flow) -> Array:
    """∇²u as −∇×ω, which equals it where ∇·u = 0 and takes up none of the data's errors in that."""
    gradient = flow.velocity_gradient[:, : flow.dimension, : flow.dimension]
    spin = vorticity(gradient)
    slopes = flow.gradient(spin)
    if flow.dimension == 3:
        return -vorticity(slopes)
    if flow.axis:
        slopes = slopes + flow.axis.over_radius(flow.coordinates, spin, slopes)[:, None] * flow.axis.radial
    return np.column_stack([-slopes[:, 1], slopes[:, 0]])


def friction(flow: Flow, viscosity: Array) -> Array:
    """∇·(nu (∇u + ∇uᵀ)), for a kinematic viscosity at each sample."""
    force = viscosity[:, None] * laplacian(flow) if viscosity.any() else np.zeros((len(flow), flow.dimension))
    if np.ptp(viscosity) == 0:
        return force
    gradient = flow.velocity_gradient[:, : flow.dimension, : flow.dimension]
    return force + np.einsum("nij,nj->ni", gradient + gradient.mT, flow.gradient(viscosity))


def mean_motion(series: Series, progress: Progress) -> tuple[Motion, Array]:
    """The mean flow, and the divergence of its Reynolds stresses."""
    found = moments(Steps.of(series, 0, 2, progress))
    mean = replace(
        found.flow, velocity=found.mean[:, :3], pressure=None if found.flow.pressure is None else found.mean[:, 3]
    )
    axes, count = mean.frame.axes, mean.dimension
    stresses = axes @ found.covariance[:, :3, :3] @ axes.T
    slopes = mean.gradient(stresses[:, :count, :count].reshape(len(mean), -1)).reshape(-1, count, count, count)
    force = np.einsum("nijj->ni", slopes)
    if axis := mean.axis:
        turning = stresses[:, :2, :2] @ axis.radial - stresses[:, 2, 2, None] * axis.radial
        force += np.column_stack([axis.over_radius(mean.coordinates, x, mean.gradient(x)) for x in turning.T])
    return Motion(mean, notes=(f"This is the mean over {len(series)} steps.",)), force


def required_viscosity(flow: Flow, options: FluidOptions) -> Array:
    if (molecular := molecular_viscosity(flow, options)) is None:
        raise InputError("this needs the kinematic viscosity; give it with --viscosity, or 0 to leave friction out")
    return molecular + eddy_viscosity(flow, options)


def curl(flow: Flow, vectors: Array) -> Array:
    return vorticity(flow.gradient(vectors))


def assumptions(flow: Flow, options: FluidOptions) -> list[str]:
    notes = turbulence_notes(flow, options)
    if flow.local_velocity.shape[1] > flow.dimension and not flow.axis:
        notes.append("The flow crosses this plane, but changes across it are unknown and taken as zero.")
    if varying_density(flow, 0.05) is not None:
        notes.append("The density varies, but friction is taken as that of an incompressible fluid.")
    return notes + flow.gradient_notes
