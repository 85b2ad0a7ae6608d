"""Make flags from declared options, and collect what the user gave."""

import argparse
from typing import Any

from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.errors import PluginError
from hpst_desktop.options import describe


def add_flags(parser: argparse.ArgumentParser, declaration: type, title: str, about: str | None = None) -> None:
    """Values stay text, and absent flags stay absent, so that the API applies presets and checks as ever."""
    group = parser.add_argument_group(title, about and about.replace("%", "%%"))
    for option in describe(declaration).values():
        stated = option.default not in (None, (), False) or (option.default == 0 and option.kind is not bool)
        text = option.help + (f" Default: {option.text(option.default)}." if stated else "")
        settings: dict[str, Any] = {"default": argparse.SUPPRESS, "help": text.replace("%", "%%")}
        if option.kind is bool and not option.many:
            settings["action"] = argparse.BooleanOptionalAction if option.default else "store_true"
        else:
            kind = {int: "N", float: "X"}.get(option.kind, "TEXT")
            settings["metavar"] = "|".join(option.choices) or kind + (
                ",..." if option.many and not option.repeated else ""
            )
            settings["action"] = "append" if option.repeated else "store"
        key = _key(declaration, option.name)
        try:
            if option.positional:
                settings["metavar"] = option.name.upper()
                group.add_argument(key, nargs="?", **settings)
            else:
                group.add_argument(option.flag, dest=key, **settings)
        except argparse.ArgumentError:
            raise PluginError(f"{title}: the flag {option.flag} is already taken by the command") from None


def given(arguments: argparse.Namespace, declaration: type) -> dict[str, Any]:
    keys = {name: _key(declaration, name) for name in describe(declaration)}
    return {name: getattr(arguments, key) for name, key in keys.items() if hasattr(arguments, key)}


def add_source(parser: argparse.ArgumentParser, default: str | None = None, *, optional: bool = False) -> None:
    about = "A file, a case folder, a folder or quoted glob of frames, or a sample's name."
    parser.add_argument("source", metavar="SOURCE", nargs="?" if optional else None, default=default, help=about)
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--step", type=int, metavar="N", help="The time step, from 0; -1 is the last.")
    add_flags(parser, ReadOptions, "reading")


def _key(declaration: type, name: str) -> str:
    return f"{declaration.__qualname__}.{name}"
