"""Write a flow, a result or a series in the format that the file name asks for."""

import os
from collections.abc import Iterable
from pathlib import Path

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.series import Series
from hpst_desktop.errors import InputError
from hpst_desktop.host import blaming, call, host
from hpst_desktop.plugin.records import Writer
from hpst_desktop.plugin.result import Result
from hpst_desktop.staging import staged


def writer_for(path: Path) -> Writer:
    writers = host().records(Writer).values()
    for writer in writers:
        if path.name.lower().endswith(writer.suffixes):
            return writer
    known = ", ".join(suffix for writer in writers for suffix in writer.suffixes)
    raise InputError(f"{path}: cannot write '{path.suffix or path.name}' files; choose from {known}")


def write(data: Flow | Result | Series, path: str | os.PathLike[str], *, protect: Iterable[Path] = ()) -> Path:
    """Write the file, whole or not at all. Files that the data came from, and `protect`, are never replaced."""
    target = Path(path).expanduser()
    writer, inputs = writer_for(target), set(protect)
    if isinstance(data, Result):
        if data.flow is None:
            raise InputError("this result has no flow to write")
        data = data.flow

    def noted(flow: Flow) -> Flow:
        inputs.update(flow.origin.files)
        return flow

    content: Flow | Series
    if writer.series:
        content = Series.of(data).map(noted)
    elif isinstance(data, Flow):
        content = noted(data)
    elif data.table is not None or len(data) == 1:
        content = noted(data.table or data[0])
    else:
        raise InputError(f"{target}: this format holds one step; choose a step, or write the series as .pvd")
    with blaming(writer), staged(target, inputs) as temporary:
        call(writer.write, content, temporary)
    return target
