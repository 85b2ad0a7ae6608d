"""The `prove` command."""

from dataclasses import replace
from pathlib import Path

from hpst_desktop.plugin import InputError, Progress, Result
from hpst_prover import ProveOptions
from hpst_prover.algebra.budget import Budget, OverBudget
from hpst_prover.explaining import EXIT_CODES, explained, method
from hpst_prover.guard import guarded
from hpst_prover.language.declarations import with_declarations, with_definitions
from hpst_prover.language.parser import RELATIONS, parse_relation
from hpst_prover.language.scope import Scope
from hpst_prover.library import HYPOTHESES, named, theorems
from hpst_prover.problem import Decision, Problem
from hpst_prover.search.deciding import decide

MOST_HYPOTHESES = 100


def run(options: ProveOptions, progress: Progress) -> Result:
    if options.claim is None:
        _refuse_options_of_a_claim(options)
        if options.check is None:
            return _library(options, progress)
        from hpst_prover.certificates import checked  # most claims need no checker

        return checked(Path(options.check).expanduser(), options.seconds, progress)
    if options.check is not None:
        raise InputError("give a claim or --check, not both: a certificate holds its own claim")
    if not options.claim.strip():
        raise InputError("the claim is empty; give an equation or a theorem's name, or leave it out for all theorems")
    problem = read_problem(options)
    decision = decided(options, progress)
    result = explained(problem, decision)
    if options.certificate is None:
        return result
    if decision.evidence is None:
        return replace(result, notes=[*result.notes, "There is no evidence, so no certificate was saved."])
    from hpst_prover.certificates import save

    path = Path(options.certificate).expanduser()
    notes = save(problem, decision, path, options.seconds, progress)
    return replace(result, numbers={**result.numbers, "certificate": str(path)}, notes=[*result.notes, *notes])


def read_problem(options: ProveOptions) -> Problem:
    claim, given, dimension = options.claim or "", [x for x in options.given if x.strip()], options.dim
    if theorem := named(claim, theorems(), "theorem"):
        claim, given, dimension = theorem.claim, [*theorem.given, *given], min(dimension, theorem.dimension)
    if len(given) > MOST_HYPOTHESES:
        raise InputError(f"there are {len(given)} hypotheses; the limit is {MOST_HYPOTHESES}")
    scope = with_definitions(with_declarations(Scope(dimension), options.declare), options.let)
    hypotheses = (
        parse_relation(named(text, HYPOTHESES, "hypothesis") or text, scope, f"hypothesis {number}", RELATIONS)
        for number, text in enumerate(given, 1)
    )
    return Problem(parse_relation(claim, scope), tuple(hypotheses), scope)


def decided(options: ProveOptions, progress: Progress) -> Decision:
    try:
        return guarded(_read_and_decide, options, options.seconds, progress)
    except OverBudget as error:
        return Decision(None, str(error))


def _read_and_decide(options: ProveOptions, budget: Budget) -> Decision:
    """A child process gets the text, since a deep term is too deep to pickle."""
    return decide(read_problem(options), budget)


def _library(options: ProveOptions, progress: Progress) -> Result:
    rows = []
    for name, theorem in theorems().items():
        asked = replace(options, claim=name)
        problem, decision = read_problem(asked), decided(asked, progress)
        given, by = ", ".join(theorem.given), method(problem, decision)
        rows.append({"theorem": name, "verdict": decision.verdict, "by": by, "given": given, "claim": theorem.claim})
    verdicts = {row["verdict"] for row in rows}
    verdict = next(x for x in ("refuted", "unknown", "proved") if x in verdicts)
    tables = {"theorems": rows, "hypotheses": [{"name": name, "equation": x} for name, x in HYPOTHESES.items()]}
    return Result({"verdict": verdict}, tables=tables, exit_code=EXIT_CODES[verdict])


def _refuse_options_of_a_claim(options: ProveOptions) -> None:
    for name in ("given", "declare", "let", "dim", "certificate"):
        if getattr(options, name) != getattr(ProveOptions, name):
            raise InputError(f"--{name} needs a claim")
