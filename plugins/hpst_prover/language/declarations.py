"""Read `--declare` and `--let`."""

from collections.abc import Sequence
from dataclasses import replace

from hpst_desktop.plugin import InputError
from hpst_prover.language.parser import MOST_CHARACTERS, parse_term
from hpst_prover.language.scope import BUILT_IN, Scope, Variable
from hpst_prover.language.terms import SORTS, M, S
from hpst_prover.language.tokens import tokens

MOST_DECLARATIONS = 100


def with_declarations(scope: Scope, declarations: Sequence[str]) -> Scope:
    """Each is like `k, c: constant` or `S: symmetric matrix`, and overrides a default."""
    _limit(declarations, "--declare")
    declared: dict[str, Variable] = {}
    for text in declarations:
        names, _, description = text.partition(":")
        words = set(description.lower().split())
        sorts = [sort for sort in SORTS if sort in words] or [S]
        variable = Variable(sorts[0], "constant" in words, "symmetric" in words)
        if not words or words - {*str(variable).split(), "field"} or (variable.symmetric and variable.sort != M):
            raise InputError(
                f"--declare '{text[:80]}' must be like 'q, s: vector'; after the colon comes scalar, vector, matrix"
                " or symmetric matrix, with 'constant' before it if it is no field"
            )
        for name in (_new_name(word, "--declare") for word in names.replace(",", " ").split() or [""]):
            if declared.setdefault(name, variable) != variable:
                raise InputError(f"'{name}' is declared twice, as a {declared[name]} and as a {variable}")
    return replace(scope, variables={**scope.variables, **declared})


def with_definitions(scope: Scope, definitions: Sequence[str]) -> Scope:
    """Each is like `omega = curl(u)`, and may use those before it."""
    _limit(definitions, "--let")
    for text in definitions:
        head, equals, body = text.partition("=")
        if not equals:
            raise InputError(f"--let '{text[:80]}' must be like 'omega = curl(u)'")
        name = _new_name(head, "--let")
        term = parse_term(" " * (len(head) + 1) + body, scope, f"--let {name}")
        # Otherwise one name would have two meanings in the claim.
        if name in scope.definitions or any(name in x.names() for x in [term, *scope.definitions.values()]):
            raise InputError(f"--let {name}: that name is used before it is defined, or is defined twice")
        scope = replace(scope, definitions={**scope.definitions, name: term})
    return scope


def _limit(texts: Sequence[str], flag: str) -> None:
    if len(texts) > MOST_DECLARATIONS or sum(map(len, texts)) > MOST_CHARACTERS:
        raise InputError(f"{flag} may be given {MOST_DECLARATIONS} times, with {MOST_CHARACTERS} characters in all")


def _new_name(text: str, flag: str) -> str:
    found = tokens(text)
    if len(found) != 2 or found[0].kind not in ("name", "greek"):
        raise InputError(f"{flag}: '{text.strip()[:80]}' is no name; a name is a letter, then letters, digits or _")
    if found[0].text in BUILT_IN:
        raise InputError(f"{flag}: '{found[0].text}' is built in, as are all of {' '.join(BUILT_IN)}")
    return found[0].text
