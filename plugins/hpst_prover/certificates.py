"""Save the evidence for a verdict, and have the checker verify it."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hpst_desktop.plugin import InputError, Progress, Result, staged
from hpst_prover.algebra.budget import Budget, OverBudget
from hpst_prover.checker import Rejected, verify
from hpst_prover.explaining import EXIT_CODES
from hpst_prover.guard import guarded
from hpst_prover.problem import Decision, Problem

FORMAT, VERSION = "hpst-certificate", 1
MOST_BYTES = 8 * 2**20


def certificate(problem: Problem, decision: Decision) -> dict[str, Any]:
    assert decision.evidence
    return {
        "format": FORMAT,
        "version": VERSION,
        "verdict": decision.verdict,
        "dimension": problem.scope.dimension,
        "variables": {name: str(problem.scope.variables[name]) for name in problem.variables},
        "claim": str(problem.claim),
        "given": list(map(str, problem.given)),
        **asdict(decision.evidence),
    }


def sealed(content: dict[str, Any]) -> dict[str, Any]:
    """The digest shows up even an edit that leaves the mathematics right. Validity never rests on it."""
    body = {key: value for key, value in content.items() if key != "sha256"}
    return {**body, "sha256": hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()}


def save(problem: Problem, decision: Decision, path: Path, seconds: float, progress: Progress) -> list[str]:
    """The checker sees it first, so that a fault of the search is never put on file. Returns notes."""
    text, notes = json.dumps(sealed(certificate(problem, decision)), indent=1), []
    if len(text) >= MOST_BYTES:
        raise InputError(f"{path}: the certificate would be over the limit of {MOST_BYTES >> 20} MB")
    try:
        guarded(_verified, json.loads(text), seconds, progress)
    except OverBudget as error:
        notes.append(f"The certificate is saved but not yet verified, since {error}.")
    with staged(path) as temporary:
        temporary.write_text(text + "\n", "utf-8")
    return notes


def checked(path: Path, seconds: float, progress: Progress) -> Result:
    try:
        content = _read(path)
        guarded(_verified, content, seconds, progress)
        if sealed(content) != content:
            raise InputError("the certificate is rejected: it was edited after it was saved")
    except OverBudget as error:
        raise InputError(f"{path}: the certificate cannot be verified, since {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    stated = ("verdict", "claim", "dimension", "variables", "given", *["provided"] * (content["verdict"] == "proved"))
    numbers = {key: content[key] for key in stated if content[key]}
    return Result(numbers, notes=["The certificate is valid."], exit_code=EXIT_CODES[content["verdict"]])


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError("there is no such file")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"a certificate may have {MOST_BYTES >> 20} MB")
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is no certificate, or a damaged one: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("this is no certificate of `hpst prove`")
    if content.get("version") != VERSION:
        raise InputError(f"this release reads certificates of version {VERSION} only")
    return content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader of the file might take the first of two claims, where JSON takes the last."""
    if len(content := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return content


def _verified(content: dict[str, Any], budget: Budget) -> None:
    try:
        verify(content, budget)
    except Rejected as error:
        raise InputError(f"the certificate is rejected: {error}") from None
