"""The sources that were opened lately, as the settings keep them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hpst_desktop.errors import HpstError
from hpst_desktop.formatting import plain
from hpst_desktop.settings import change_settings, load_settings
from hpst_desktop.sources import is_sample

_MOST_RECENT = 10


def settled(source: str | os.PathLike[str]) -> str:
    """The source, in a form that does not depend on the working folder."""
    return str(source) if is_sample(source) else str(Path(source).expanduser().absolute())


def remember(source: str, options: Mapping[str, Any] | None = None) -> None:
    with suppress(HpstError):  # a home that cannot be written must not spoil opening a file
        others = [entry for entry in load_settings().recent.items() if entry[0] != source]
        change_settings(recent=plain(dict([(source, options or {}), *others][:_MOST_RECENT])))
