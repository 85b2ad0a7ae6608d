"""The user's folders, and the choices that are remembered between runs."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from hpst_desktop.staging import staged

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    plugins_off: tuple[str, ...] = ()
    recent: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # sources, with their reading options
    folder: str = ""  # where the last file dialog ended
    theme: str = "light"
    geometry: str = ""  # these two are Qt's own encodings, in hex
    layout: str = ""


def home() -> Path:
    """The folder of the settings, the user's plugins and the autosaved sessions."""
    if chosen := os.environ.get("HPST_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    with suppress(RuntimeError):
        if (folder := user_data_path("hpst-desktop", appauthor=False)).is_absolute():
            return folder
    return Path(os.devnull)  # an account with no home, as in some containers, finds nothing and keeps nothing


def plugin_folder() -> Path:
    return home() / "plugins"


def kept_files(folder: Path, suffix: str) -> list[Path]:
    """The files of a kind in one of the user's folders, in order. A folder that cannot be read has none."""
    with suppress(OSError):
        return sorted(folder.glob(f"*{suffix}"))
    return []


def load_settings() -> Settings:
    """Whatever is missing or damaged takes its default."""
    stored, usable = _stored(), dict[str, Any]()
    for name, default in asdict(Settings()).items():
        value = stored.get(name)
        if isinstance(default, str) and isinstance(value, str):
            usable[name] = value
        elif isinstance(default, tuple) and isinstance(value, list):
            usable[name] = tuple(map(str, value))
        elif isinstance(default, dict) and isinstance(value, dict):
            usable[name] = {key: entry for key, entry in value.items() if isinstance(entry, dict)}
    return Settings(**usable)


def change_settings(**changes: Any) -> None:
    """The rest of the file is kept, since another window or a later release may have written it."""
    text = json.dumps({"format": FORMAT_VERSION, **_stored(), **changes}, indent=1)
    with staged(home() / "settings.json") as temporary:
        temporary.write_text(text, "utf-8")


def _stored() -> dict[str, Any]:
    try:
        stored = json.loads((home() / "settings.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}
