"""What a proof may assume of the operators that are not rational. Each holds wherever its terms are defined."""

LAWS = {
    "a threshold is 0 or 1": "threshold(a, 0)^2 = threshold(a, 0)",
    "nested thresholds": "threshold(k, 0) * (1 - threshold(0, c)) * threshold(a, 0) * (1 - threshold(k*a + c, 0)) = 0",
    "disjoint thresholds": "threshold(0, k) * (1 - threshold(c, 0)) * threshold(a, 0) * threshold(k*a + c, 0) = 0",
    "overlapping thresholds": (
        "threshold(0, k) * (1 - threshold(0, c)) * (1 - threshold(a, 0)) * (1 - threshold(k*a + c, 0)) * c = 0"
    ),
    "adjoining thresholds": (
        "threshold(0, k) * (1 - threshold(0, c)) * (1 - threshold(a, 0)) * (1 - threshold(k*a + c, 0)) * a = 0"
    ),
    "sign of a product": "threshold(a * b, 0) = threshold(a, 0) * threshold(b, 0) + threshold(0, a) * threshold(0, b)",
    "sign of a square": "threshold(0, a^2) = 0",
    "sign of a root": "threshold(0, sqrt(a)) = 0",
    "sign of a vector's norm": "threshold(0, norm(u)) = 0",
    "sign of a matrix's norm": "threshold(0, norm(A)) = 0",
    "sign of an exp": "threshold(exp(a), 0) = 1",
    "square of a root": "sqrt(a)^2 = a",
    "root of a square": "sqrt(a^2) = abs(a)",
    "root of a product": "sqrt(a * b) = sqrt(a) * sqrt(b)",
    "norm of a vector": "norm(u)^2 = dot(u, u)",
    "norm of a matrix": "norm(A)^2 = ddot(A, A)",
    "exp of a sum": "exp(a + b) = exp(a) * exp(b)",
    "exp of a log": "exp(log(a)) = a",
    "log of an exp": "log(exp(a)) = a",
    "log of a product": "log(a * b) = log(a) + log(b)",
    "Pythagoras": "sin(a)^2 + cos(a)^2 = 1",
    "sin of a sum": "sin(a + b) = sin(a) * cos(b) + cos(a) * sin(b)",
    "cos of a sum": "cos(a + b) = cos(a) * cos(b) - sin(a) * sin(b)",
    "sum of eigenvalues": "tr(eigenvalues(A)) = tr(A)",
    "sum of squared eigenvalues": "tr(eigenvalues(A)^2) = tr(A^2)",
    "product of eigenvalues": "det(eigenvalues(A)) = det(A)",
    "eigenvector equation": "A @ eigenvectors(A) = eigenvectors(A) @ eigenvalues(A)",
    **{f"unit eigenvector {i}": f"(T(eigenvectors(A)) @ eigenvectors(A))[{i}, {i}] = 1" for i in (1, 2, 3)},
    "orthonormal columns": "T(eigenvectors(sym(A))) @ eigenvectors(sym(A)) = I",
    "orthonormal rows": "eigenvectors(sym(A)) @ T(eigenvectors(sym(A))) = I",
    "spectral theorem": "eigenvectors(sym(A)) @ eigenvalues(sym(A)) @ T(eigenvectors(sym(A))) = sym(A)",
}
