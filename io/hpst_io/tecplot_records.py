"""Split Tecplot text into its records, and read their settings and numbers."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import polars as pl

from hpst_desktop.plugin import Array, InputError

MOST_VARIABLES = 10_000
_FIRST_NUMBER = re.compile(r"(?im)^[ \t]*(?:[-+]?\.?\d|[-+]?(?:nan|inf)\b)")
_NEXT_KEYWORD = re.compile(r"(?i)\n[ \t]*(?=zone|text|geometry|title|variables|customlabels|\w*auxdata)")
_SETTING = re.compile(r'(?:(auxdata)\s+)?(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|\([^)]*\)|\[[^\]]*\]|[^\s,]+)', re.IGNORECASE)
_ONE_A_LINE = bytes.maketrans(b" \t\r\f\v", b"\n" * 5)
_ZONE = re.compile(r'"[^"\n]*"|\b(zone)\b', re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    """A zone: the text after its keyword, and then its numbers."""

    header: str
    body: str

    @cached_property
    def settings(self) -> dict[str, str]:
        return {key.lower(): value.strip('"') for aux, key, value in _SETTING.findall(self.header) if not aux}

    def setting(self, key: str) -> str:
        return self.settings.get(key, "").lower()


def records_in(text: str) -> tuple[str, list[Record]]:
    """The text before the first zone, comments included, and the zones."""
    comments = "\n".join(re.findall(r"(?m)^[ \t]*#.*", text[:10_000]))
    if "#" in text:
        text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    preamble, records, position = "", list[Record](), 0
    while position < len(text):
        numbers = _FIRST_NUMBER.search(text, position)
        start = numbers.start() if numbers else len(text)
        following = _NEXT_KEYWORD.search(text, start)
        end = following.end() if following else len(text)
        words = text[position:start]
        marks = [mark for mark in _ZONE.finditer(words) if mark[1]]
        if not records:
            preamble += words[: marks[0].start()] if marks else words
        # A zone that shares everything has no numbers, and the numbers after TEXT or GEOMETRY are no zone.
        records += [Record(words[mark.end() : after.start()], "") for mark, after in pairwise(marks)]
        if marks or (not records and re.search(r"(?i)variables\s*=", words)):
            records.append(Record(words[marks[-1].end() :] if marks else "", text[start:end]))
        position = end
    return f"{preamble}\n{re.sub('(?i)variables', '', comments)}", records


def variables_in(preamble: str) -> list[str]:
    listed = re.search(r'(?is)\bvariables\s*=((?:"[^"]*"|(?!\w*auxdata\b|\w+\s*=)[^"#])*)', preamble)
    names = re.findall(r'"([^"]*)"|\'([^\']*)\'|([^\s,;"]+(?: ?[\[(][^\])]*[\])])?)', listed[1]) if listed else []
    if not names:
        raise InputError("the VARIABLES line names no variables")
    return ["".join(name).strip() for name in names]


def variable_set(listed: str) -> set[int]:
    """`1,3-5` as indices from 0."""
    spans = [(int(low), int(high or low)) for low, high in re.findall(r"(\d+)(?:\s*-\s*(\d+))?", listed)]
    return {index - 1 for low, high in spans for index in range(low, min(high, MOST_VARIABLES) + 1)}


def numbers_in(record: Record, expected: int | None) -> Array:
    """Commas separate numbers, unless spaces do that and there is no decimal point."""
    body = record.body.replace(";", " ")
    if "." not in body and re.search(r"\d,\d", body) and re.search(r"\d,?[ \t]+[-+]?\d", body):
        body = re.sub(r"(?<=\d),(?=\d)", ".", body)
    body = body.replace(",", " ").replace("D", "e").replace("d", "e").strip(" \t\n\x1a")
    if "*" in body:  # 3*0.5 stands for 0.5 three times
        if sum(map(int, re.findall(r"(\d+)\*", body))) > min(expected or 0, 1000 * len(body)):
            raise InputError("the file is damaged: it repeats a value more often than its zone has room for")
        body = re.sub(r"(\d+)\*(\S+)", lambda repeat: f"{repeat[2]} " * int(repeat[1]), body)
    try:
        lines = b"number\n" + body.encode().translate(_ONE_A_LINE)
        return pl.read_csv(lines, schema={"number": pl.Float64}, quote_char=None)["number"].drop_nulls().to_numpy()
    except pl.exceptions.PolarsError:
        word = next(
            (w for w in body.split() if not re.fullmatch(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)", w)), ""
        )
        raise InputError(f"the file is truncated or damaged: '{word[:40]}' is not a number") from None
