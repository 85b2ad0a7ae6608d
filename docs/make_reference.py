"""Write reference.md from the declarations of the options: python docs/make_reference.py"""

import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from hpst_desktop.extensions.loading import list_records
from hpst_desktop.jobs.options import BatchOptions, RunOptions, TuneOptions
from hpst_desktop.learning.splits import SplitOptions
from hpst_desktop.options import Option, describe
from hpst_desktop.plugin import Analysis, DesignModel, Model, ReadOptions, Sample, Tool
from hpst_desktop.scenes.look import Look

PAGE = Path(__file__).with_name("reference.md")

INTRODUCTION = """# Options

`python docs/make_reference.py` writes this page from the declarations that the flags and the window's forms come from.
In Python, `--time-step` is the keyword `time_step`. A list is given with commas, and `--no-NAME` turns a switch off.
"""
COMMANDS = {
    "Reading": ("For every command that takes a source. See [Formats](formats.md).", ReadOptions),
    "Pictures": ("For `hpst render`.", Look),
    "Comparing": ("For `hpst compare`. See [Models](models.md).", SplitOptions),
    "Batches": ("For `hpst batch`. See [Batches and tuning](jobs.md).", BatchOptions),
    "Tuning": ("For `hpst tune`.", TuneOptions),
    "Workers": ("For `hpst batch` and `hpst tune`.", RunOptions),
}
RECORDS = {
    "Analyses": ("For `hpst analyze --using NAME`. See [Analyses](analyses.md).", Analysis),
    "Models": ("For `hpst fit --model NAME`. See [Models](models.md).", Model),
    "Design models": ("For `hpst fit --cases TABLE --model NAME`. See [Design surrogates](designs.md).", DesignModel),
    "Tools": ("Each is the command `hpst NAME`.", Tool),
    "Samples": ("As a source, `NAME` or `NAME:option=value,option=value`.", Sample),
}


def page() -> str:
    return INTRODUCTION + "".join(f"\n{block}\n" for block in _blocks())


def _blocks() -> Iterator[str]:
    for title, (use, declaration) in COMMANDS.items():
        yield from (f"## {title}", use, _table(declaration))
    # Not the host's records, among which are the user's own plugins.
    built_in = distribution("hpst-desktop").entry_points.select(group="hpst")
    records = [record for name in sorted(built_in.names) for record in list_records(built_in[name].load())]
    for title, (use, kind) in RECORDS.items():
        yield from (f"## {title}", use)
        for record in (record for record in records if isinstance(record, kind)):
            yield from (f"### {record.name}", _escaped(record.summary))
            if describe(record.options):
                yield _table(record.options, as_flags=kind is not Sample)


def _table(declaration: type, as_flags: bool = True) -> str:
    rows = [["Option", "Takes", "Default", "Meaning"], ["---"] * 4]
    for option in describe(declaration).values():
        name = option.name.upper() if option.positional else option.flag if as_flags else option.name
        rows.append([f"`{name}`", _takes(option), _default(option), _escaped(option.help)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _takes(option: Option) -> str:
    if option.choices:
        return ", ".join(f"`{choice}`" for choice in option.choices)
    kind = option.names or {int: "integer", float: "number", bool: "switch", str: "text"}[option.kind]
    bounds = {"≥": option.minimum, ">": option.above, "≤": option.maximum}
    limits = ", ".join(f"{sign} {bound:,}" for sign, bound in bounds.items() if bound is not None)
    return f"{kind}{', repeatable' if option.repeated else ' list' if option.many else ''} {limits}".strip()


def _default(option: Option) -> str:
    if option.default is True or option.default is False:
        return "on" if option.default else "off"
    return f"`{text}`" if (text := option.text(option.default)) else ""


def _escaped(text: str) -> str:
    return re.sub(r"[|*<]", r"\\\g<0>", text)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
