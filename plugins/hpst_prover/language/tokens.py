"""Split text into tokens, and give what is pasted from a paper its plain spelling."""

import re
import unicodedata
from typing import NamedTuple

END = "the end"

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOOKALIKES = {
    **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-"),
    **dict.fromkeys("\N{DOT OPERATOR}\N{BULLET OPERATOR}\N{BULLET}", "·"),
    **dict.fromkeys("\N{DIVISION SIGN}\N{DIVISION SLASH}\N{FRACTION SLASH}", "/"),
    **dict.fromkeys("\N{ZERO WIDTH SPACE}\N{INVISIBLE TIMES}\N{FUNCTION APPLICATION}\N{BYTE ORDER MARK}", " "),
    "\N{ASTERISK OPERATOR}": "*",
    "\N{VECTOR OR CROSS PRODUCT}": "×",
    "\N{INCREMENT}": "Δ",
    "\N{DOUBLE VERTICAL LINE}": "|",
    "ᵀ": "ᵀ",
    **{digit: digit for digit in _RAISED + "⁻"},
}
_SPELLINGS = {"==": "=", "≡": "=", "**": "^", "≠": "!=", "≥": ">=", "≤": "<=", "∇^2": "Δ", "∇²": "Δ", "½": "0.5"}
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>[A-Za-z][A-Za-z0-9_]*)
    |(?P<greek>[\u0391-\u0393\u0395-\u03a9\u03b1-\u03c9](?:_[A-Za-z0-9]+|[0-9]*))
    |(?P<raised>⁻?[{_RAISED}]+|ᵀ)
    |·\s*∇\s*\)|∇\s*(?:[·×²]|\^\s*2)|[=!<>]=|\*\*|\S""",
    re.VERBOSE,
)


class Token(NamedTuple):
    text: str
    column: int
    kind: str = "symbol"  # or number, name or greek


def tokens(text: str) -> list[Token]:
    found = []
    for match in _TOKEN.finditer("".join(map(_plain, text))):
        word, column, kind = "".join(match[0].split()), match.start() + 1, match.lastgroup
        if kind == "raised":
            exponent = unicodedata.normalize("NFKC", word.lstrip("⁻"))
            sign = [Token("-", column)] if word[0] == "⁻" else []
            found += [Token("^", column), *sign, Token(exponent, column, "name" if word == "ᵀ" else "number")]
        elif kind == "greek":
            found.append(Token(_latin(word[0]) + word[1:], column, kind))
        else:
            found.append(Token(_SPELLINGS.get(word, word), column, "number" if word == "½" else kind or "symbol"))
    return [*found, Token(END, len(text) + 1)]


def _plain(character: str) -> str:
    """One character for one, so that columns stay true. Bold and italic letters lose their style."""
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    plain = unicodedata.normalize("NFKC", character)
    raised = unicodedata.decomposition(character).startswith("<super>")
    return plain if len(plain) == 1 and not raised else character


def _latin(letter: str) -> str:
    name = unicodedata.name(letter, "unassigned").split()[-1].replace("LAMDA", "LAMBDA")
    return name.capitalize() if letter.isupper() else name.lower()
