"""Messages that were written for the command line, as the window shows them."""

import re
from collections.abc import Mapping

from hpst_desktop.options import Option


def reworded(message: str, options: Mapping[str, Option]) -> str:
    """With the form's captions in place of the flags."""
    captions = {option.flag: f"“{name.replace('_', ' ')}”" for name, option in options.items()}
    return re.sub(r"--[\w-]+", lambda flag: captions.get(flag[0], flag[0]), message).replace("”=", "” ")
