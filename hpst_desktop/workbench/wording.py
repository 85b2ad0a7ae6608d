"""Messages that were written for the command line, as the window shows them."""

import re
from collections.abc import Mapping

from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.options import Option, describe


def reworded(message: str, options: Mapping[str, Option]) -> str:
    """With the form's captions in place of its flags, and the way to the import dialog for those of reading."""
    captions = {x.flag: f"{_caption(x)} (Data ▸ Reopen with options)" for x in describe(ReadOptions).values()}
    captions |= {x.flag: _caption(x) for x in options.values()}
    return re.sub(r"--[\w-]+", lambda flag: captions.get(flag[0], flag[0]), message).replace("”=", "” ")


def sentence(message: str) -> str:
    return f"{message[:1].upper()}{message[1:].rstrip('.')}."


def _caption(option: Option) -> str:
    return f"“{option.name.replace('_', ' ')}”"
