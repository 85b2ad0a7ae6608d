"""Commands as text for a shell, in which every word arrives as it is."""

import re
import shlex
import sys
from collections.abc import Callable, Sequence

Commands = Sequence[Sequence[str]]
"""Each runs only if the one before it has succeeded."""

_BARE = re.compile(r"(--)?[A-Za-z][A-Za-z0-9_-]*(=[A-Za-z0-9_]+)?")
_QUOTE = re.compile("['\u2018-\u201b]")  # PowerShell takes the typographic ones for quotes too
# Its versions differ in what they hand to a program for these, and some let a part out of its quotes.
_UNSAFE = re.compile(r'.*".*|.*\s.*\\|--%|', re.DOTALL)


def posix(commands: Commands) -> str:
    return " &&\n".join(map(shlex.join, commands))


def powershell(commands: Commands) -> str:
    """Windows' other shell, cmd, has no way to quote a % or a new line."""
    if any(_UNSAFE.fullmatch(word) for words in commands for word in words):
        return "# PowerShell would change some of this text. Copy it as Python."
    lines = [" ".join(map(_quoted, words)) for words in commands]
    lines = [f"& {line}" if line.startswith("'") else line for line in lines]
    return "\n".join([*lines[:1], *(f"if ($LASTEXITCODE -eq 0) {{ {line} }}" for line in lines[1:])])


def _quoted(word: str) -> str:
    return word if _BARE.fullmatch(word) else "'" + _QUOTE.sub(r"\g<0>\g<0>", word) + "'"


SHELLS: dict[str, Callable[[Commands], str]] = {"POSIX shell": posix, "PowerShell": powershell}
USUAL_SHELL = "PowerShell" if sys.platform == "win32" else "POSIX shell"
