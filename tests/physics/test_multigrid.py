import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from hpst_physics.multigrid import v_cycle


def laplacian(count, stretches):
    """Of a block with free sides, held at one corner."""
    change = sparse.diags_array([-1.0, 1], offsets=[0, 1], shape=(count - 1, count))
    matrix = stretches[0] * (line := change.T @ change)
    for stretch in stretches[1:]:
        matrix = sparse.kronsum(matrix, stretch * line)
    return (matrix + sparse.coo_array(([1.0], ([0], [0])), matrix.shape)).tocsr()


@pytest.mark.parametrize(
    "matrix",
    [
        pytest.param(lambda: laplacian(200, [1, 1]), id="plane"),
        pytest.param(lambda: laplacian(150, [1, 1e4]), id="thin cells"),
        pytest.param(lambda: laplacian(30, [1, 1, 100]), id="volume"),
        pytest.param(lambda: sparse.kron(sparse.eye_array(3000), laplacian(2, [1]), "csr"), id="separate pairs"),
    ],
)
def test_a_few_cycles_solve_a_large_system(matrix):
    matrix = matrix()
    exact = np.random.default_rng(0).normal(size=matrix.shape[0])
    inverse = LinearOperator(matrix.shape, v_cycle(matrix, []), dtype=float)
    np.testing.assert_allclose(cg(matrix, matrix @ exact, rtol=1e-13, maxiter=40, M=inverse)[0], exact, atol=1e-5)
