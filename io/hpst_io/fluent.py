"""Ansys Fluent: CFF (.cas.h5 with .dat.h5) and the legacy format (.cas with .dat)."""

import gzip
import re
import tempfile
from pathlib import Path

from vtkmodules.vtkIOFLUENTCFF import vtkFLUENTCFFReader
from vtkmodules.vtkIOGeometry import vtkFLUENTReader

from hpst_desktop.plugin import Flow, InputError, ReadOptions, Units, flow_from_blocks, leaves
from hpst_io.files import existing, with_files
from hpst_io.hdf5 import open_hdf5
from hpst_io.vtk_pipeline import output_of

_SI = Units("m", "m/s", "Pa")  # Fluent stores SI, whatever it displays
_BINARY_FIELD = re.compile(rb"\(([23])300 \(\d+ \d+ (\d+) \d+ \d+ (\d+) (\d+)\)\s*\(")
_BINARY_END = re.compile(rb"\)\s*End of Binary Section")


def read_cff(path: Path, options: ReadOptions) -> Flow:
    case, data = _pair(path)
    for part in filter(None, (case, data)):
        open_hdf5(part).close()
    reader = vtkFLUENTCFFReader()
    reader.SetFileName(str(case))
    reader.ReadFacesOn()
    return _flow(list(leaves(output_of(reader))), options, case, data)


def read(path: Path, options: ReadOptions) -> Flow:
    case, data = _pair(path)
    with tempfile.TemporaryDirectory() as folder:  # VTK reads neither gzip nor a pair in mixed letter case
        for part, name in ((case, "case.cas"), (data, "case.dat")):
            if part:
                content = gzip.decompress(part.read_bytes()) if part.suffix.lower() == ".gz" else part.read_bytes()
                _check_sections(content, part.name)
                (Path(folder) / name).write_bytes(content)
        reader = vtkFLUENTReader()
        reader.SetFileName(str(Path(folder) / "case.cas"))
        blocks = list(leaves(output_of(reader)))
    return _flow(
        [(name.rpartition(":")[0] or name, x) for name, x in blocks if not name.endswith(":interior")],
        options,
        case,
        data,
    )


def _flow(blocks: list[tuple[str, object]], options: ReadOptions, case: Path, data: Path | None) -> Flow:
    flow = with_files(flow_from_blocks(blocks, options, _SI), filter(None, (case, data)))
    return flow if data else flow.with_notes("There is no data file of the same name beside the case.")


def _pair(path: Path) -> tuple[Path, Path | None]:
    """The case file, and its data file if there is one."""
    named = re.fullmatch(r"(?i)(.*)\.(cas|dat)(\.h5|\.gz)?", path.name)
    if not named:
        return path, None
    endings = [".h5"] if (named[3] or "").lower() == ".h5" else ["", ".gz"]
    other = "dat" if named[2].lower() == "cas" else "cas"
    names = [path.with_name(f"{named[1]}.{kind}{end}") for kind in (other, other.upper()) for end in endings]
    partner = next((name for name in names if name.exists()), None)
    if other == "dat":
        return path, partner and existing(partner)
    return existing(partner or names[0]), path


def _check_sections(content: bytes, name: str) -> None:
    """VTK reads past a short section without a word, and returns whatever the next bytes decode to."""
    if not content.rstrip().endswith(b")"):
        raise InputError(f"{name} is truncated: its last section is not closed")
    for section in _BINARY_FIELD.finditer(content):
        precision, size, first, last = map(int, section.groups())
        if not _BINARY_END.match(content, section.end() + (last - first + 1) * size * (4 if precision == 2 else 8)):
            cause = "as happens when a binary file's line ends are converted"
            raise InputError(f"{name} is corrupt: a binary section is not of its declared length, {cause}")
