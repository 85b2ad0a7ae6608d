"""Put a decision into words and tables. Scripts look for the verdict's word, so no other verdict's word appears."""

from typing import Any

from hpst_desktop.plugin import Result
from hpst_prover.language.terms import differentiated, nested, subscript
from hpst_prover.problem import Decision, Example, Problem, Proof
from hpst_prover.search.rewriting import Step, find_chain

EXIT_CODES = {"proved": 0, "refuted": 1, "unknown": 3}
_MOST_ROWS = 40
_WIDEST_FACTOR = 100

Tables = dict[str, list[dict[str, Any]]]


def explained(problem: Problem, decision: Decision) -> Result:
    numbers: dict[str, Any] = {"verdict": decision.verdict, "read_as": str(problem.claim)}
    numbers |= {"dimension": 2} if problem.scope.dimension == 2 else {}
    tables: Tables = {}
    if variables := {name: problem.scope.variables[name] for name in problem.variables}:
        numbers["variables"] = {name: str(x) if x.constant else f"{x} field" for name, x in variables.items()}
    if problem.given:
        tables["hypotheses"] = [{"given": n, "relation": str(x)} for n, x in enumerate(problem.given, 1)]
    match decision.evidence:
        case Proof() as proof:
            numbers |= {"provided": proof.provided} if proof.provided else {}
            notes = [*_explain_proof(problem, proof, tables), *filter(None, [decision.remark])]
        case Example() as example:
            left, right = (nested(side, problem.scope.dimension) for side in (example.left, example.right))
            numbers |= {"point": example.point, "left": left, "right": right}
            if example.fields:
                tables["counterexample"] = [{"variable": name, "value": x} for name, x in example.fields.items()]
            notes = ["These fields satisfy the hypotheses exactly, all around the point."] if problem.given else []
        case None:
            notes = [f"There is no verdict, since {decision.remark}. The claim may be true or false."]
    return Result(numbers, tables=tables, notes=notes, exit_code=EXIT_CODES[decision.verdict])


def method(problem: Problem, decision: Decision) -> str:
    if not isinstance(proof := decision.evidence, Proof):
        return decision.remark or "counterexample"
    if proof.combinations:
        return f"combination in {problem.scope.dimension}D"
    return ", ".join(dict.fromkeys(step.rule for step in _chain(problem) or ())) or "expansion"


def _explain_proof(problem: Problem, proof: Proof, tables: Tables) -> list[str]:
    if not proof.combinations:
        if (chain := _chain(problem)) is not None:
            steps = [(problem.claim.left, "start"), *((step.after, step.rule) for step in chain)]
            tables["claim"] = [{"step": n, "term": term.grouped(), "by": rule} for n, (term, rule) in enumerate(steps)]
            return []
        unused = ", with no use of the hypotheses" if any(x.kind == "=" for x in problem.given) else ""
        return [f"In {problem.scope.dimension}D, both sides expand to the same components{unused}."]
    if proof.laws:
        tables["laws"] = [{"law": n, "name": law.name, "with": law.binding} for n, law in enumerate(proof.laws, 1)]
    rows = [
        {
            "sum": f"(left - right){subscript(combination.component)}"
            + f"^{combination.power}" * (combination.power > 1),
            "factor": x.factor if len(x.factor) <= _WIDEST_FACTOR else x.factor[:_WIDEST_FACTOR] + " ...",
            "times": differentiated(x.equation + subscript(x.component), x.derivative),
        }
        for combination in proof.combinations
        for x in combination.summands
    ]
    tables["combination"] = rows[:_MOST_ROWS]
    notes = ["Each sum is made of multiples of left - right of a hypothesis or a law, so it is zero."]
    return notes + [f"These are {_MOST_ROWS} of {len(rows)} rows; --certificate saves all."] * (len(rows) > _MOST_ROWS)


def _chain(problem: Problem) -> list[Step] | None:
    return find_chain(problem.claim.left, problem.claim.right)
