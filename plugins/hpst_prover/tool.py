"""The `prove` command."""

from typing import Any

from hpst_desktop.plugin import Result
from hpst_prover import ProveOptions
from hpst_prover.axioms import THEOREMS
from hpst_prover.parser import parse_claim
from hpst_prover.rewriting import find_proof

_UNKNOWN_EXIT = 3


def run(options: ProveOptions) -> Result:
    claims = THEOREMS if options.claim is None else {"claim": options.claim}
    tables: dict[str, list[dict[str, Any]]] = {}
    for name, claim in claims.items():
        left, right = parse_claim(claim)
        if (proof := find_proof(left, right)) is not None:
            rows = [(left, "start"), *((step.after, step.rule) for step in proof)]
            tables[name] = [{"step": n, "term": str(term), "by": rule} for n, (term, rule) in enumerate(rows)]
    if len(tables) == len(claims):
        return Result({"verdict": "proved"}, tables=tables)
    note = "No chain of the six axioms was found within the search's budget. That does not make the claim false."
    return Result({"verdict": "unknown"}, tables=tables, notes=[note], exit_code=_UNKNOWN_EXIT)
