"""Read terms and relations, checking sorts on the way. An error points at its column."""

from difflib import get_close_matches

from hpst_desktop.plugin import InputError
from hpst_prover.language.scope import Scope
from hpst_prover.language.signatures import FUNCTIONS, SIGNATURES, apply
from hpst_prover.language.terms import AXES, ENTRY, LIST, SORTS, M, Relation, S, Term, V
from hpst_prover.language.tokens import END, Token, tokens

MOST_CHARACTERS = 20_000
MOST_SYMBOLS = 4000
MOST_DIGITS = 400
DEEPEST_NESTING = 50
LONGEST_CHAIN = 250
HIGHEST_POWER = 1000

RELATIONS = ("=", "!=", ">", ">=", "<", "<=")
_NABLAS = {"∇": "grad", "∇·": "div", "∇×": "curl", "Δ": "lap"}
_PRODUCTS = ("*", "/", "@", "·", "×", ":", "⊗")
_SYNONYMS = {"trace": "tr", "transpose": "T", "inverse": "inv", "laplacian": "lap", "rot": "curl", "ln": "log"}
_HINTS = {
    ("*", V, V): "; write dot(u, v), cross(u, v) or outer(u, v)",
    ("@", V, V): "; write dot(u, v)",
    ("@", V, M): "; write T(A) @ u, or for convection, grad(v) @ u",
    ("dot", V, M): "; write T(A) @ u, or for convection, grad(v) @ u",
    ("*", M, M): "; the matrix product is @",
    ("*", M, V): "; the matrix product is @",
    ("^", V, S): "; write dot(u, u)",
    ("abs", V): "; write norm(u)",
    ("curl", S): "; the curl of a stream function needs --dim 2",
}


def parse_term(text: str, scope: Scope, what: str = "the expression") -> Term:
    parser = _Parser(text, scope, what)
    term = parser.sum()
    parser.expect(END)
    return term


def parse_expression(text: str, scope: Scope) -> Term | Relation:
    """A term, or an equation."""
    signs = [token for token in tokens(text[:MOST_CHARACTERS]) if token.text in RELATIONS]
    if signs and signs[0].text != "=":
        raise InputError(f"column {signs[0].column} of the expression: for a > b as a field, write threshold(a, b)")
    return parse_relation(text, scope, "the expression") if signs else parse_term(text, scope)


def parse_relation(text: str, scope: Scope, what: str = "the claim", kinds: tuple[str, ...] = ("=",)) -> Relation:
    parser = _Parser(text, scope, what)
    left = parser.sum()
    if parser.next.text in RELATIONS and parser.next.text not in kinds:
        raise parser.error(parser.next, "it must be an equation; only a hypothesis may be an inequality")
    sign = parser.take() if parser.next.text in kinds else parser.expect("=")
    right = parser.sum()
    parser.expect(END)
    # A side that is just 0 is the zero of the other side's sort.
    left, right = (Term("0", (), y.sort) if x.head == "0" else x for x, y in ((left, right), (right, left)))
    if left.sort != right.sort:
        raise parser.error(sign, f"the left side is a {left.sort} and the right side a {right.sort}")
    if sign.text != "=" and left.sort != S:
        raise parser.error(sign, f"'{sign.text}' compares scalars; for a {left.sort}, use its norm or a component")
    if "<" in sign.text:
        return Relation(right, left, sign.text.replace("<", ">"))
    return Relation(left, right, sign.text)


class _Parser:
    def __init__(self, text: str, scope: Scope, what: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"{what} has {len(text)} characters; the limit is {MOST_CHARACTERS}")
        self._tokens, self._scope, self._what = tokens(text)[::-1], scope, what
        self._depth = self._bars = 0
        self._open_ended = False  # whether a factor written next could belong to the last operator's operand

    @property
    def next(self) -> Token:
        return self._tokens[-1]

    def take(self) -> Token:
        return self._tokens.pop() if len(self._tokens) > 1 else self.next

    def expect(self, wanted: str) -> Token:
        if self.next.text != wanted:
            raise self.error(self.next, f"expected {_quoted(wanted)}, found {_quoted(self.next.text)}")
        return self.take()

    def error(self, at: Token, message: str) -> InputError:
        return InputError(f"column {at.column} of {self._what}: {message}")

    def sum(self) -> Term:
        left = self._product()
        while self.next.text in ("+", "-"):
            sign = self.take()
            left = self._apply(sign, sign.text, left, self._product())
        return left

    def _product(self) -> Term:
        left = self._factor()
        while (sign := self.next).text in _PRODUCTS or self._starts_factor(sign):
            if sign.text in _PRODUCTS:
                self.take()
            elif self._open_ended or sign.kind == "number":
                raise self.error(sign, f"put an operator or parentheses before '{sign.text}': the meaning is unclear")
            if sign.text == "·" and self.next.text == "∇" and left.sort == V:
                left = self._convected(self.take(), left)
                continue
            right = self._factor()
            left = self._apply(sign, _product_head(sign.text, left, right), left, right)
            self._open_ended |= sign.text == "/"
        return left

    def _starts_factor(self, token: Token) -> bool:
        return token.kind != "symbol" or token.text in ("(", "∂", *_NABLAS) or (token.text == "|" and not self._bars)

    def _factor(self) -> Term:
        token = self.take()
        self._depth += 1
        if self._depth > DEEPEST_NESTING + 1:
            raise self.error(token, f"it is nested over {DEEPEST_NESTING} deep")
        if token.text in ("+", "-"):
            term = self._factor() if token.text == "+" else self._apply(token, "neg", self._factor())
        elif token.text in _NABLAS:
            term = self._apply(token, _NABLAS[token.text], self._factor())
            self._open_ended = True
        else:
            term = self._with_suffixes(self._primary(token))
            self._open_ended = False
        self._depth -= 1
        return term

    def _primary(self, token: Token) -> Term:
        if token.kind == "number":
            return self._number(token)
        if token.kind != "symbol":
            return self._named(token)
        if token.text == "(":
            term = self.sum()
            if self.next.text == "·∇)":
                return self._convected(self.take(), term)
            self.expect(")")
            return term
        if token.text == "|":
            self._bars += 1
            term = self.sum()
            self._bars -= 1
            return self._apply(self.expect("|"), "abs" if term.sort == S else "norm", term)
        if token.text == "[":
            return self._list(token)
        if token.text == "∂":
            return self._partial(token)
        hint = "; LaTeX is not read, so write grad(f), div(u) and so on" if token.text == "\\" else ""
        raise self.error(token, f"expected a term, found {_quoted(token.text)}{hint}")

    def _number(self, token: Token) -> Term:
        digits, _, exponent = token.text.lower().partition("e")
        if len(token.text) > MOST_DIGITS or len(digits) + abs(int(exponent or 0)) > MOST_DIGITS:
            raise self.error(token, f"a number may have {MOST_DIGITS} digits")
        return Term(token.text if digits.strip("0.") else "0")

    def _named(self, token: Token) -> Term:
        name, term = _SYNONYMS.get(token.text, token.text), self._scope.term(token.text)
        if name in FUNCTIONS and (term is None or self.next.text == "("):
            if self.next.text != "(":
                advice = self._scope.advice.format(token.text)
                raise self.error(token, f"'{token.text}' is a function, and needs parentheses; as a variable, {advice}")
            self.take()
            return self._apply(token, name, *self._items(")"))
        if token.text == "z" and term is None:
            raise self.error(token, "there is no z in 2D")
        # f(x) reads as a call, but u(∇·v) and u(v·w) as products.
        product = token.kind == "greek" or any(x.text in ("·", "×", "·∇)", *_NABLAS) for x in self._tokens[-3:-1])
        if self.next.text == "(" and not (term and product):
            close = get_close_matches(name.lower(), FUNCTIONS, n=1)
            hint = "; for a product, write *" if term else f"; did you mean '{close[0]}'?" if close else ""
            raise self.error(token, f"'{token.text}' is no function{hint}")
        if term is None:
            names = " ".join(dict.fromkeys([*self._scope.variables, *self._scope.definitions]))
            advice = self._scope.advice.format(token.text)
            raise self.error(token, f"'{token.text}' is not among the variables ({names}); {advice}")
        return term

    def _with_suffixes(self, term: Term) -> Term:
        while (token := self.next).text in ("^", "["):
            self.take()
            term = self._power(token, term) if token.text == "^" else self._entry(token, term)
        return term

    def _power(self, at: Token, base: Term) -> Term:
        if self.next.text == "T":
            return self._apply(self.take(), "T", base)
        closing = {"(": ")", "{": "}"}.get(self.next.text)
        if closing:
            self.take()
        sign = self.take().text if self.next.text == "-" else ""
        digits = self.take().text
        if not (digits.isascii() and digits.isdigit()) or (closing and self.take().text != closing):
            raise self.error(at, "a power must be a whole number; for others, use sqrt, or exp and log")
        if len(digits) > MOST_DIGITS or int(digits) > HIGHEST_POWER:
            raise self.error(at, f"a power may be at most {HIGHEST_POWER}")
        if self.next.text == "^":
            raise self.error(self.next, "a power of a power needs parentheses")
        return self._apply(at, "^", base, Term(str(int(sign + digits))))

    def _entry(self, at: Token, term: Term) -> Term:
        index, allowed = self._items("]"), [str(i + 1) for i in range(self._scope.dimension)]
        rank = SORTS.index(term.sort) - len(index)
        if rank < 0:
            raise self.error(at, f"a {term.sort} takes {('no index', 'one index', 'two indices')[rank + len(index)]}")
        if any(x.text not in allowed for x in index):
            raise self.error(at, f"an index must be one of {', '.join(allowed)}")
        return self._limited(at, Term(ENTRY, (term, *index), SORTS[rank]))

    def _list(self, at: Token) -> Term:
        items, dimension = self._items("]"), self._scope.dimension
        if len(items) != dimension or {x.sort for x in items} not in ({S}, {V}):
            hint = "; for a plane, give --dim 2" if len(items) == 2 < dimension else ""
            raise self.error(at, f"[ ] holds the {dimension} components of a vector or rows of a matrix{hint}")
        return self._limited(at, Term(LIST, tuple(items), SORTS[SORTS.index(items[0].sort) + 1]))

    def _items(self, closing: str) -> list[Term]:
        items = [self.sum()]
        while self.next.text == ",":
            self.take()
            items.append(self.sum())
        self.expect(closing)
        return items

    def _partial(self, at: Token) -> Term:
        term = self._factor() if self.next.text not in ("_", "^", "/") else None
        slash, partial, axis = (self.take().text for _ in range(3))
        if term is None or (slash, partial) != ("/", "∂") or axis not in list(AXES) or self.next.text == "^":
            raise self.error(at, "write a partial derivative as ∂u/∂t, or as dt(u), dx(dy(u)) and so on")
        return self._apply(at, f"d{axis}", term)

    def _convected(self, at: Token, velocity: Term) -> Term:
        """(u·∇)X, of which u and the nabla have been read."""
        gradient = self._apply(at, "grad", self._factor())
        self._open_ended = True
        return (
            self._apply(at, "@", gradient, velocity)
            if gradient.sort == M
            else self._apply(at, "dot", velocity, gradient)
        )

    def _apply(self, at: Token, head: str, *operands: Term) -> Term:
        dimension, sorts = self._scope.dimension, [x.sort for x in operands]
        if head not in SIGNATURES[dimension]:
            raise self.error(at, "there is no z in 2D")
        try:
            return self._limited(at, apply(head, *operands, dimension=dimension))
        except KeyError:
            wanted = " or ".join(f"({', '.join(sorts)})" for sorts in SIGNATURES[dimension][head])
            hint = _HINTS.get((head, *sorts), "")
            raise self.error(at, f"'{head}' takes {wanted}, not ({', '.join(sorts)}){hint}") from None

    def _limited(self, at: Token, term: Term) -> Term:
        if term.size > MOST_SYMBOLS:
            raise self.error(at, f"a side may have {MOST_SYMBOLS} symbols, with its definitions written out")
        if term.depth > LONGEST_CHAIN:
            raise self.error(at, f"over {LONGEST_CHAIN} operations are chained; group them in parentheses")
        return term


def _product_head(sign: str, left: Term, right: Term) -> str:
    sorts = (left.sort, right.sort)
    if sign == "·":
        return "*" if S in sorts else "@" if left.sort == M else "dot"
    if sign == "×":
        return "*" if sorts == (S, S) or left.is_number or right.is_number else "cross"
    return {"/": "/", "@": "@", ":": "ddot", "⊗": "outer"}.get(sign, "*")


def _quoted(text: str) -> str:
    return text if text == END else repr(text[:40])
