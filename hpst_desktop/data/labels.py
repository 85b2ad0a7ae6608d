"""Take an array's name apart into its words, its unit and the vector component that it may be."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from hpst_desktop.data.units import standard_unit

_BRACKETED = re.compile(r"\s*[\[({]([^\[\](){}]*)[\])}]")
# A unit with no brackets, as in `X mm` or `u_m_s`. `U_in`, `x_min` and `u_h` are names, not inches, minutes or hours.
_BARE_UNIT = re.compile(r"(.+?)[ _,]+(?:in )?(?!(?:in|min|h|bar)$)([^ _,]+(?:_s| s\^?-1)?)")
_ALPHABETS = ("xyz", "uvw", "ijk", "012", "123")
_Groups = dict[tuple[str, str, object], dict[int, str]]


@dataclass(frozen=True)
class Label:
    words: tuple[str, ...]
    unit: str | None

    @property
    def key(self) -> str:
        """The name without its unit, case or punctuation."""
        return "".join(self.words)


@dataclass(frozen=True)
class Vector:
    """Scalar arrays that form one vector: `stem` is what their names share, and `names` is by axis, 0 to 2."""

    stem: str
    alphabet: str
    names: dict[int, str]


@lru_cache(maxsize=4096)
def parse_label(name: str) -> Label:
    """`Velocity[i] (m/s)` has the words velocity, i. `x/c` is x, scaled by something that is no unit."""
    text, unit = name.strip().strip("\"'"), None
    for group in reversed(list(_BRACKETED.finditer(text))):
        is_component = re.fullmatch(r"[xyzuvwijk0-3]", group[1].strip().lower())
        unit = unit or standard_unit(group[1])
        text = f"{text[: group.start()]} {group[1] if is_component else ''} {text[group.end() :]}".strip()
    if ratio := re.fullmatch(r"(?i)([xyzuvwpt]|[uv]_?[xyz])\s*/\s*([^/]*|\w+/s)", text):
        text, unit = ratio[1], unit or standard_unit(ratio[2])
    elif (bare := _BARE_UNIT.fullmatch(text)) and (stated := standard_unit(bare[2].replace("_s", "/s"))):
        text, unit = bare[1], unit or stated
    return Label(tuple(re.findall(r"[^\W_]+|[|'<>^*+/]", text.lower())), unit)


def find_vectors(names: Iterable[str]) -> list[Vector]:
    """Every way to group the names into vectors: `Ux, Uy`, `x-velocity, y-velocity`, `U:0, U:1`, `u, v`."""
    groups: _Groups = defaultdict(dict)
    for name in names:
        label = parse_label(name)
        style = label.unit, name[:1].isupper()  # keeps u, v apart from U, V, and pixels from metres
        for letter, before, after in _splits(label):
            for alphabet in _ALPHABETS:
                if letter in alphabet:
                    # u, v, w name a velocity by themselves, so they leave a `u` in the stem.
                    stem = before + ("u" if alphabet == "uvw" else "") + after
                    groups[stem, alphabet, style].setdefault(alphabet.index(letter), name)
    _adopt_lone_components(groups)
    return [
        Vector(stem, alphabet, dict(sorted(members.items())))
        for (stem, alphabet, style), members in groups.items()
        if len(members) > 1
        and (0 in members or alphabet in ("xyz", "uvw"))
        and not (alphabet == "123" and 0 in groups.get((stem, "012", style), {}))
    ]


def _adopt_lone_components(groups: _Groups) -> None:
    """Join groups that differ in style but share no axis, as `x [mm], y` do."""
    for (stem, alphabet, _), members in groups.items():
        for key, others in groups.items():
            if key[:2] == (stem, alphabet) and members and not members.keys() & others.keys():
                members.update(others)
                others.clear()


def _splits(label: Label) -> set[tuple[str, str, str]]:
    """Each place where a letter could name a component, with the text before and after it."""
    key, words = label.key, label.words
    if not key:
        return set()
    inner = {(word, "".join(words[:i]), "".join(words[i + 1 :])) for i, word in enumerate(words) if len(word) == 1}
    return {(key[0], "", key[1:]), (key[-1], key[:-1], ""), *inner}
