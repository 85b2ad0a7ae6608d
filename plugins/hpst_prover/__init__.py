"""Check the identities behind the analyses."""

from dataclasses import dataclass

from hpst_desktop.plugin import Tool, hookimpl, option


@dataclass(frozen=True)
class ProveOptions:
    claim: str | None = option(
        None,
        "An identity, such as 'T(A @ B) = T(B) @ T(A)'. With none, the built-in theorems.",
        positional=True,
    )


@hookimpl
def hpst_tools() -> list[Tool]:
    return [Tool("prove", "Prove an identity, step by step.", "hpst_prover.tool:run", options=ProveOptions)]
