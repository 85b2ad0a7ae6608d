"""Textbook claims. The checker verifies each verdict, as its certificate is saved, and SymPy each counterexample."""

import pytest
from claims import assert_sympy_accepts_the_counterexample, prove

import hpst_desktop as hpst
from prover import read_claims

VISCOUS = "navier-stokes; incompressible"
GAS = "continuity; rho*(dt(u) + grad(u)@u) = -grad(p); let o = curl(u)"
TAYLOR_GREEN = (
    "dt(u) + grad(u)@u = -grad(p) + nu*lap(u); 2d; let F = exp(-2*nu*t); let u = [sin(x)*cos(y), -cos(x)*sin(y)]*F"
)

TRUE = f"""
inv(inv(inv(inv(A)))) = A
inv(inv(A) + inv(B)) = A@inv(A + B)@B; 2d
inv(A + outer(u, v)) = inv(A) - inv(A)@outer(u, v)@inv(A)/(1 + dot(v, inv(A)@u))
dt(det(A)) = det(A)*tr(A^-1@dt(A))
A^3 - tr(A)*A^2 + (tr(A)^2 - tr(A^2))/2*A - det(A)*I = 0
grad(f/g) = (g*grad(f) - f*grad(g))/g^2
0.1 + 0.2 = 3e-1
curl(cross(O, [x, y, z])) = 2*O; O: constant vector
grad(lambda*f) = lambda*grad(f); lambda: constant
T*(a + b) = a*T + b*T; T: scalar
skew(S) = 0; S: symmetric matrix
grad(u)[1, 2] = dy(u[1])
det(a*A) = a^2*det(A); 2d
curl(curl(psi)) = -lap(psi); 2d
vorticity(u) = dx(u[2]) - dy(u[1]); 2d
grad(u)@u = grad(dot(u, u))/2 - cross(u, curl(u)); 2d
grad(u)@u = grad(dot(u, u))/2 + cross(curl(u), u); 2d
curl(curl(u)) = -lap(u); incompressible
lap(u) = 0; irrotational; incompressible
grad(dt(phi) + p + dot(u, u)/2) = 0; euler; u = grad(phi)
dt(dot(u, o)) + div(dot(u, o)*u + (p - dot(u, u)/2)*o) = 0; euler; incompressible; let o = curl(u)
dt(w) + grad(w)@u = grad(u)@w + nu*lap(w); {VISCOUS}; w = curl(u)
dt(o/rho) + grad(o/rho)@u = grad(u)@o/rho + cross(grad(rho), grad(p))/rho^3; {GAS}
div(u) = 0; continuity; dt(rho) + dot(u, grad(rho)) = 0; rho > 0
grad(p)/p = grad(rho)/rho + grad(T)/T; p = rho*R*T; R: constant; T: scalar
lap(lap(u)) = 0; grad(p) = mu*lap(u); incompressible; mu > 0
inv(A) = T(A); T(A)@A = I
u = 0; A@u = 0; det(A) != 0
a = 0; a^2 = 0
T(grad(u))@u = 0; norm(u) = 1
lap(1/norm([x, y, z])) = 0
lap(log(x^2 + y^2)) = 0; 2d
{TAYLOR_GREEN}; let p = (cos(2*x) + cos(2*y))/4*F^2
sin(3*a) = 3*sin(a) - 4*sin(a)^3
log(a/b) = log(a) - log(b)
exp(log(a)) = a
threshold(2*a + c, 2*b + c) = threshold(a, b)
threshold(a, 1)*threshold(a, 2) = threshold(a, 2)
threshold(c*a, c*b) = threshold(a, b); c > 0
threshold(a, b) + threshold(b, a) = 1; a != b
abs(a*b) = abs(a)*abs(b)
threshold(norm(u), -1) = 1
abs(a^2) + abs(sqrt(b)) + abs(exp(c)) = a^2 + sqrt(b) + exp(c)
sqrt(a^2) = a; a >= 0
max(a, b) - min(a, b) = abs(a - b)
tr(eigenvalues(grad(u))) = 0; incompressible
eigenvalues(T(A)) = eigenvalues(A)
eigenvectors(A)@eigenvalues(A)@inv(eigenvectors(A)) = A; 2d
eigenvectors(S)@eigenvalues(S)@T(eigenvectors(S)) = S; S: symmetric matrix
eigenvalues([[2, 1], [1, 2]]) = [[3, 0], [0, 1]]; 2d
eigenvectors([[1, 3], [0, 5]]) = [[3/5, 1], [4/5, 0]]; 2d
""".strip().splitlines()

FALSE = f"""
1 = 2
inv(inv(A) + inv(B)) = A + B
det(a*A) = a^3*det(A); 2d
curl(curl(psi)) = lap(psi); 2d
cross(a, u) = cross(u, a); 2d
a*(a - 1)*(a + 1)*(a - 2)*(a + 2)*(a - 3)*(a + 3) = 0
dt(f) = 0
lap(u) = 0; incompressible
dx(dx(dx(dy(u)))) = 0; irrotational; incompressible
lap(p) = 0; {VISCOUS}
lap(p) = -ddot(grad(u), grad(u)); {VISCOUS}
lap(p) = -tr(grad(u)@grad(u)); navier-stokes
dt(curl(u)) + grad(curl(u))@u = nu*lap(curl(u)); {VISCOUS}
dt(curl(u)) + grad(curl(u))@u = grad(u)@curl(u); {VISCOUS}
dt(curl(u)) + grad(curl(u))@u = -grad(u)@curl(u) + nu*lap(curl(u)); {VISCOUS}
dot(u, grad(p + dot(u, u)/2)) = 0; {VISCOUS}; steady
dot(u, grad(p + dot(u, u)/2)) = 0; euler; incompressible
dt(o/rho) + grad(o/rho)@u = grad(u)@o/rho; {GAS}
div(u) = 0; continuity; dt(rho) + dot(u, grad(rho)) = 0
b = 0; a*b = 0
a = 1; a + b = 3; a - b = 1
a = 1001; a > 1000
det(A) = 1; T(A)@A = I
curl(u) = 0; u = [sin(x)*cos(y), -cos(x)*sin(y)]; 2d
{TAYLOR_GREEN}; let p = -(cos(2*x) + cos(2*y))/4*F^2
sqrt(2) = 1.41421356
sqrt(a^2) = a
exp(a + b) = exp(a) + exp(b)
norm(u + v) = norm(u) + norm(v)
threshold(a, b) + threshold(b, a) = 1
threshold(a, 1) = threshold(a, 1.001)
threshold(c*a, c*b) = threshold(a, b)
eigenvalues(-A) = -eigenvalues(A)
eigenvalues(A + B) = eigenvalues(A) + eigenvalues(B); 2d
""".strip().splitlines()


@pytest.mark.parametrize("line", TRUE)
def test_a_true_claim_is_proved(line, tmp_path):
    result = prove(line, certificate=tmp_path / "proof.json")
    assert (result["verdict"], result.exit_code) == ("proved", 0)
    assert not any("No fields" in note or "not yet" in note for note in result.notes)


@pytest.mark.parametrize("line", FALSE)
def test_a_false_claim_is_refuted(line, tmp_path):
    result = prove(line, certificate=tmp_path / "example.json")
    assert (result["verdict"], result.exit_code) == ("refuted", 1)
    assert_sympy_accepts_the_counterexample(line, result)


def test_eigenvectors_need_not_be_orthogonal(tmp_path):
    assert prove("T(eigenvectors(A))@eigenvectors(A) = I", certificate=tmp_path / "a.json")["verdict"] == "refuted"


def test_the_reference_claims(shared, tmp_path):
    claims = read_claims(shared / "prover" / "identities.txt")
    verdicts = {claim: hpst.prove(claim, certificate=tmp_path / "a.json")["verdict"] for claim in claims}
    assert verdicts == {claim: "proved" if true else "refuted" for claim, true in claims.items()}


@pytest.mark.parametrize(
    ("line", "provisos"),
    [
        ("a/a = 1", ["a != 0"]),
        ("0*(1/a) = 0", ["a != 0"]),
        ("inv(inv(A)) = A", ["det(A) != 0", "det(inv(A)) != 0"]),
        ("a/pi*pi/2 = 0.5*a", []),
        ("a/a = 1; a > 0", []),
        ("b = 0; b/a = 0", ["a != 0"]),
        ("sqrt(a)^2 = a", ["a >= 0"]),
        ("grad(threshold(f, 1)) = 0", ["f != 1"]),
        ("grad(norm(u)) = T(grad(u))@u/norm(u)", ["norm(u) != 0"]),
        ("dx(f) = dx(g)*g/abs(g); f = abs(g)", ["abs(g) != 0", "g != 0", "0 != g"]),
        ("tr(eigenvalues(A)) = tr(A)", ["discriminant(A) >= 0"]),
        ("tr(eigenvalues(sym(A))) = tr(A)", []),
        ("A@eigenvectors(A) = eigenvectors(A)@eigenvalues(A)", ["discriminant(A) > 0"]),
    ],
)
def test_a_proof_states_what_it_needs(line, provisos, tmp_path):
    result = prove(line, certificate=tmp_path / "proof.json")
    assert (result["verdict"], result.numbers.get("provided", [])) == ("proved", provisos)


@pytest.mark.parametrize(
    "line",
    [
        "a = 5; a = 1; a = 2",
        "a = 5; a^2 = 1; a^3 = 2",
        "a/a = 5; a = 0",
        "a = 1; a > 1; a < 0",
        "f = 7; grad(f) = [y, 0, 0]",
        "1/(a - a) = 1",
        "inv(outer(u, v)) = I",
        "log(-1) = 0",
        "0/(sin(a)^2 + cos(a)^2 - 1) = 0",
    ],
)
def test_a_claim_about_no_fields_is_refused(line):
    with pytest.raises(hpst.InputError, match="no fields"):
        prove(line)


def test_a_proof_from_hypotheses_that_no_known_field_meets_says_so():
    assert "No fields were found" in prove("a^4 = 1; a^2 = -1").notes[-1]


@pytest.mark.parametrize(
    "line",
    [
        "u = 0; dot(u, u) = 0",
        "sin(pi) = 0",
        "dt(tr(eigenvalues(A))) = tr(dt(A))",
        # True, since a field that is nowhere positive is level where it is 0. At one point alone it need not be.
        "dx(a)*(1 - threshold(0, a)) = 0; threshold(a, 0) != 1",
    ],
)
def test_a_true_claim_beyond_the_laws_is_never_refuted(line):
    assert prove(line, seconds=0.25)["verdict"] in ("unknown", "proved")


def test_a_false_claim_with_no_polynomial_counterexample_is_never_proved():
    assert prove("f = 0; dx(f) = f", seconds=0.25)["verdict"] in ("unknown", "refuted")


@pytest.mark.parametrize(
    ("words", "code", "verdict"),
    [
        (["inv(inv(A)) = A"], 0, "proved"),
        (["pressure-poisson"], 0, "proved"),
        (["a^4 = 1", "--given", "a^2 = -1"], 0, "proved"),
        ([], 0, "proved"),
        (["lap(u) = 0", "--given", "div(u) = 0"], 1, "refuted"),
        (["dt(eigenvalues(A)) = 0"], 3, "unknown"),
    ],
)
def test_the_output_holds_one_verdict(words, code, verdict, cli):
    outcome = cli("prove", *words)
    assert outcome.code == code
    assert [word for word in ("proved", "refuted", "unknown") if word in outcome.out.lower()] == [verdict]
