"""Read a claim, checking sorts on the way. An error points at its column."""

import re
from collections.abc import Mapping

from hpst_desktop.plugin import InputError
from hpst_prover.terms import DEFAULT_SORTS, PRECEDENCE, SIGNATURES, Sort, Term, apply

MOST_TOKENS = 400
DEEPEST_NESTING = 50
_END = "the end"


def parse_claim(text: str, sorts: Mapping[str, Sort] = DEFAULT_SORTS) -> tuple[Term, Term]:
    parser = _Parser(text, sorts)
    left = parser.expression()
    column = parser.expect("=")
    right = parser.expression()
    parser.expect(_END)
    # A side that is just 0 is the zero of the other side's sort.
    left, right = (Term("0", (), y.sort) if x.head == "0" else x for x, y in ((left, right), (right, left)))
    if left.sort != right.sort:
        raise _error(column, f"the left side is a {left.sort} and the right side a {right.sort}")
    return left, right


class _Parser:
    def __init__(self, text: str, sorts: Mapping[str, Sort]) -> None:
        found = [(token[0], token.start() + 1) for token in re.finditer(r"[0-9]+|[A-Za-z]\w*|\S", text)]
        if len(found) > MOST_TOKENS:
            raise InputError(f"the claim has {len(found)} symbols; the limit is {MOST_TOKENS}")
        self._tokens = [(_END, len(text) + 1), *reversed(found)]
        self._sorts, self._depth = sorts, 0

    def expect(self, wanted: str) -> int:
        token, column = self._tokens[-1]
        if token != wanted:
            raise _error(column, f"expected {_quoted(wanted)}, found {_quoted(token)}")
        return self._tokens.pop()[1]

    def expression(self, weakest: int = 1) -> Term:
        left = self._operand()
        while (head := self._tokens[-1][0]) != "neg" and PRECEDENCE.get(head, 0) >= weakest:
            column = self.expect(head)
            left = _checked(column, head, left, self.expression(PRECEDENCE[head] + 1))
        return left

    def _operand(self) -> Term:
        token, column = self._tokens.pop()
        if token in self._sorts:
            return Term(token, (), self._sorts[token])
        if token.isascii() and token.isdigit():
            return Term(token.lstrip("0") or "0")
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise _error(column, f"the claim is nested over {DEEPEST_NESTING} deep")
        if token == "-":
            term = apply("neg", self._operand())
        elif token == "(":
            term = self.expression()
            self.expect(")")
        elif token in SIGNATURES and token not in PRECEDENCE:
            term = _checked(column, token, *self._arguments())
        elif token.isidentifier():
            raise _error(column, f"'{token}' is no function or variable; the variables are {' '.join(self._sorts)}")
        else:
            raise _error(column, f"expected a term, found {_quoted(token)}")
        self._depth -= 1
        return term

    def _arguments(self) -> list[Term]:
        self.expect("(")
        arguments = [self.expression()]
        while self._tokens[-1][0] == ",":
            self.expect(",")
            arguments.append(self.expression())
        self.expect(")")
        return arguments


def _checked(column: int, head: str, *operands: Term) -> Term:
    try:
        return apply(head, *operands)
    except KeyError:
        wanted = " or ".join(f"({', '.join(sorts)})" for sorts in SIGNATURES[head])
        raise _error(column, f"'{head}' takes {wanted}, not ({', '.join(x.sort for x in operands)})") from None


def _quoted(token: str) -> str:
    return token if token == _END else f"'{token}'"


def _error(column: int, message: str) -> InputError:
    return InputError(f"column {column} of the claim: {message}")
