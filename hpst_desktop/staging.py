"""Write outputs so that a failure leaves the old files whole, and no input is ever replaced."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hpst_desktop.errors import InputError


def check_target(target: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output path that cannot be used. Worth calling before long work."""
    with _explaining(target):
        if target.exists() and not target.is_file():
            raise InputError(f"{target}: this is {'a folder' if target.is_dir() else 'no regular file'}; name a file")
        if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
            raise InputError(f"{target}: this is an input file, and an output never replaces the input")
        nearest = next((folder for folder in target.absolute().parents if folder.exists()), None)
        if nearest is None:  # on Windows
            raise InputError(f"{target}: there is no such drive")
        if not nearest.is_dir():
            raise InputError(f"{target}: a file stands where its folder should be")


@contextmanager
def staged(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A temporary path to write to. On success it, and all that was written beside it, is moved into place."""
    check_target(target, inputs)
    with _explaining(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".hpst-", dir=target.parent) as name:
            folder = Path(name)
            yield folder / target.name
            # The named file goes last, since it may be the index of the others.
            written = sorted((p for p in folder.rglob("*") if p.is_file()), key=lambda p: p == folder / target.name)
            moves = {path: target.parent / path.relative_to(folder) for path in written}
            protected = {path.resolve() for path in inputs}
            for destination in moves.values():
                check_target(destination, {destination.resolve()} & protected)
            for path, destination in moves.items():
                destination.parent.mkdir(parents=True, exist_ok=True)
                path.replace(destination)


@contextmanager
def _explaining(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {error.strerror or error}") from error
