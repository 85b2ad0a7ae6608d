"""Put concrete fields into a problem as it was typed. No example is reported without this."""

from itertools import combinations_with_replacement
from random import Random

from flint import fmpq

from hpst_desktop.plugin import InputError
from hpst_prover.algebra.budget import Budget
from hpst_prover.algebra.expansion import Expansion, Undefined
from hpst_prover.algebra.numbers import Unsure, number_text
from hpst_prover.algebra.rational import Number, Rational, written
from hpst_prover.algebra.symbols import Coordinate, Jet
from hpst_prover.language.parser import parse_term
from hpst_prover.language.terms import AXES, Relation, Term, nested, reachable
from hpst_prover.problem import Example, Problem
from hpst_prover.search.points import Point
from hpst_prover.search.taylor import OFFSETS, Values, taylor_polynomial


def confirmed(problem: Problem, values: Values, width: int, budget: Budget, *, refuting: bool) -> Example | None:
    """The fields with these jets, if they satisfy the hypotheses and, when refuting, make the sides differ."""
    scope, claim = problem.scope, problem.claim
    origin = [values.get(Coordinate(axis), fmpq(0)) for axis in range(len(AXES))]
    try:
        fields = {name: parse_term(_field(problem, name, values, origin), scope) for name in problem.variables}
    except InputError:  # too long to be of use
        return None
    concrete = Expansion(scope, width, budget, fields | definitions(problem))
    try:
        if assume(problem, concrete):
            return None
        # On a jump, a hypothesis might hold at the point and not around it.
        jumps = [atom.arguments[0] for atom in concrete.atoms if atom.kind == "threshold"]
        differences = concrete.difference(claim)
        coordinates = {i: origin[x.axis] for i, x in enumerate(concrete.symbols) if isinstance(x, Coordinate)}
        point = Point(concrete, coordinates)
        if not (point.meets(concrete.conditions) and all(point.separates([x]) for x in jumps)):
            return None
        if refuting and not point.separates(differences):
            return None
        left, right = ([number_text(point.value(x)) for x in concrete.evaluate(y)] for y in (claim.left, claim.right))
    except (Unsure, Undefined):
        return None
    texts = {name: list(map(concrete.written, concrete.variable(Term(name)))) for name in problem.variables}
    place = {axis: str(x) for axis, x in zip(AXES, origin, strict=True) if scope.term(axis)}
    return Example({name: nested(x, scope.dimension) for name, x in texts.items()}, place, left, right)


def arbitrary_jets(problem: Problem, order: int, random: Random) -> Values:
    axes = [axis for axis, name in enumerate(AXES) if problem.scope.term(name)]
    values: Values = {Coordinate(axis): fmpq(random.randint(1, 3)) for axis in axes}
    for name in problem.variables:
        highest = 0 if problem.scope.variables[name].constant else order
        for taken in (x for count in range(highest + 1) for x in combinations_with_replacement(axes, count)):
            for index in problem.scope.components(name):
                values[Jet(name, index, tuple(map(taken.count, range(len(AXES)))))] = fmpq(random.randint(-3, 3))
    return values


def assume(problem: Problem, expansion: Expansion) -> list[Rational]:
    """Make conditions of the inequalities, and return what is left of the equations."""
    equations = []
    for relation in problem.given:
        differences = expansion.difference(relation)
        if relation.kind == "=":
            equations += [x for x in differences if x]
        else:
            expansion.require(differences[0], relation)
    return equations


def definitions(problem: Problem) -> dict[str, Term]:
    """The hypotheses that give a field outright, which then need not be a polynomial."""
    found: dict[str, Term] = {}
    equations = [x for x in problem.given if x.kind == "="]
    for relation in [*equations, *(Relation(x.right, x.left) for x in equations)]:
        name, variable = relation.left.text, problem.scope.variables.get(relation.left.text)
        free = variable and not (variable.constant or variable.symmetric or name in found)
        if free and name not in reachable(relation.right, found):
            found[name] = relation.right
    return found


def _field(problem: Problem, name: str, values: Values, origin: list[Number]) -> str:
    offsets = [coordinate - x for coordinate, x in zip(OFFSETS.gens(), origin, strict=True)]
    components = (taylor_polynomial(values, Jet(name, index)) for index in problem.scope.components(name))
    return nested([written(p.compose(*offsets), AXES) for p in components], problem.scope.dimension)
