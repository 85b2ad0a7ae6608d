"""The fast linear algebra of stream-gnn against plain dense versions of it."""

import numpy as np
import pytest
import torch

from hpst_desktop import Progress
from hpst_surrogate.stream.conjugate import conjugate_gradients
from hpst_surrogate.stream.kernels import BROAD, COMPACT, channel_count, make_basis
from hpst_surrogate.stream.learner import Context
from hpst_surrogate.stream.patches import SparseDesign
from hpst_surrogate.stream.posterior import Observations, Posterior
from hpst_surrogate.stream.pyramid import noise_variance, pyramid
from hpst_surrogate.stream.widening import WideFit


def uniform(*shape, seed=0):
    return torch.tensor(np.random.default_rng(seed).random(shape))


def basis_of(count, dimension, power):
    shapes = 4 * torch.eye(dimension) + uniform(count, dimension, dimension)
    amplitudes = uniform(count, channel_count("solenoidal", dimension))
    return make_basis(
        "solenoidal", uniform(count, dimension, seed=1), shapes, amplitudes, shapes.new_ones(dimension), power
    )


@pytest.mark.parametrize("dimension", [2, 3])
def test_the_sparse_design_is_the_dense_one(dimension):
    basis, x = basis_of(20, dimension, COMPACT), uniform(60, dimension, seed=2)
    boxes = torch.tensor([[-1.0], [2.0]]).double().expand(2, 2, dimension)
    design, dense = SparseDesign(basis, [7, 13], boxes, x), basis.design(x)
    weights, values, by_component = uniform(basis.size, 2), uniform(60, dimension, 2), uniform(dimension)
    torch.testing.assert_close(design(weights).flatten(0, 1), dense @ weights)
    torch.testing.assert_close(design.transposed(values), dense.T @ values.flatten(0, 1))
    torch.testing.assert_close(design.column_squares(by_component)[:, 0], by_component.repeat(60) @ dense.square())


def test_the_wide_fit_agrees_with_the_eigendecomposition():
    basis, x = basis_of(300, 2, BROAD), uniform(400, 2, seed=2)
    noise = 0.05 * torch.tensor(np.random.default_rng(3).normal(size=(800, 1)))
    clean = basis.design(x) @ (uniform(300, 1) - 0.5)
    seen = Observations(x, (clean + noise).view(400, 2, 1), x.new_ones(400), x.new_ones(400))
    posterior = Posterior(seen, basis)
    wide = WideFit(seen, basis, posterior, Context(np.random.default_rng(0), x.device, Progress(), 10))
    torch.testing.assert_close(wide.field(x), basis.weighted(posterior.weights)(x), atol=0.005, rtol=0)
    # A left-out sample is missed by the noise and by the fit's own error; a fitted one, by less than the noise.
    assert (seen.values[..., 0] - wide.field(x)).std() < noise.std() < wide.misses().std() < 1.2 * noise.std()


def test_conjugate_gradients_solve_a_system_in_as_many_steps_as_it_has_rows():
    matrix, target = uniform(6, 6) @ uniform(6, 6).T + torch.eye(6), uniform(6, 1)
    steps = conjugate_gradients(matrix.matmul, lambda x: x / matrix.diag()[:, None], target, 0 * target)
    torch.testing.assert_close([next(steps) for _ in range(7)][-1][0], torch.linalg.solve(matrix, target))


@pytest.mark.parametrize("level", [0, 0.1])
def test_the_pyramid_tells_noise_from_flow(level):
    random = np.random.default_rng(0)
    x = random.random((8000, 2))
    residual = (np.sin(20 * x) + level * random.normal(size=x.shape))[:, :, None]
    np.testing.assert_allclose(np.sqrt(noise_variance(list(pyramid(x, residual, 100, random)))), level, atol=0.025)
