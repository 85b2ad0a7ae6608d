"""Find plugins without running them: installed packages, the user's plugin folder, and files that were named."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Literal

from hpst_desktop.settings import kept_files, load_settings, plugin_folder


@dataclass(frozen=True)
class Found:
    """One version of a plugin. It holds a file's text, so that it can be loaded again after the file has changed."""

    name: str
    origin: Literal["built in", "package", "folder", "file"]
    place: str  # a module's name, or a file's path
    source: bytes | None = None
    enabled: bool = True


def find_plugins(files: Iterable[Path] = ()) -> list[Found]:
    """Ours come first, so that nothing else takes over their names."""
    found: dict[str, Found] = {}
    packaged = [(getattr(entry.dist, "name", ""), entry) for entry in entry_points(group="hpst")]
    for package, entry in sorted(packaged, key=lambda pair: (pair[0] != "hpst-desktop", pair[1].name, pair[0])):
        name = f"{package}.{entry.name}" if entry.name in found else entry.name
        found[name] = Found(name, "built in" if package == "hpst-desktop" else "package", entry.value)
    installed, named = set(found), list(files)
    own = [path for path in kept_files(plugin_folder(), ".py") if not path.name.startswith((".", "_"))]
    for path in [*own, *named]:
        name = path.name if path.stem in installed else path.stem
        with suppress(OSError):  # it is gone, or is a folder
            found[name] = Found(name, "file" if path in named else "folder", str(path), path.read_bytes())
    off = load_settings().plugins_off
    return [replace(plugin, enabled=plugin.name not in off or plugin.origin == "file") for plugin in found.values()]
