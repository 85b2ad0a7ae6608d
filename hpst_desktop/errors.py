"""The errors that front ends show as one line, with no traceback."""

import difflib
from collections.abc import Iterable

NO_OPENGL = "drawing needs OpenGL 3.2; on Debian or Ubuntu: apt install libgl1 libegl1 libglx-mesa0 libgl1-mesa-dri"


class HpstError(Exception):
    """A failure whose message is written for the user."""


class InputError(HpstError, ValueError):
    """A file, array or option that cannot be used as given."""


class PluginError(HpstError):
    """A plugin that failed or broke the contract."""


class Cancelled(HpstError):
    """Work that was stopped before it had anything to keep."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f" (did you mean '{close[0]}'?)" if close else ""
    choices = f"choose from: {', '.join(names)}" if names else "there are none"
    return InputError(f"no {kind} named '{name}'{hint}; {choices}")


def one_line(error: BaseException) -> str:
    """What went wrong, with the exception's type where its text was not written for the user."""
    text = " ".join(str(error).split())
    if isinstance(error, HpstError):
        return text
    if isinstance(error, ModuleNotFoundError):
        return f"the Python package '{str(error.name).partition('.')[0]}' is needed but not installed"
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"{type(error).__name__}: {text[:300]}"
