"""One end of the pipes between a process and its worker. Pickles pass only between those two."""

import io
import pickle
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.extensions.loading import FILE_MODULES
from hpst_desktop.host import host
from hpst_desktop.plugin.result import Result

_WIDE_PIPE = 1 << 20  # bytes


class Sealed(NamedTuple):
    """A pickle beside the arrays that it refers to, which are not copied.

    A value that cannot be sealed or opened fails by itself, and leaves the stream of messages whole.
    """

    data: bytes
    buffers: list[Any]

    @classmethod
    def of(cls, value: Any) -> "Sealed":
        buffers: list[pickle.PickleBuffer] = []
        return cls(pickle.dumps(value, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append), buffers)

    def open(self) -> Any:
        return _Unpickler(io.BytesIO(self.data), buffers=self.buffers).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(FILE_MODULES):
            host()  # which loads that module
        return super().find_class(module, name)


@dataclass(frozen=True)
class _Packed:
    flow: dict[str, Any]  # its fields, less the mesh if the other end has that
    result: Result | None
    same_files: bool  # as the last flow's, and so left out: a step of a long series names thousands


class Channel:
    """Both ends remember the last mesh that passed, so the steps of a series share it and all that is cached on it."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sending = threading.Lock()
        self._mesh: Mesh | None = None
        self._files: tuple[Path, ...] = ()

    def send(self, message: Any) -> None:
        data, buffers = Sealed.of(message)
        sizes = [buffer.raw().nbytes for buffer in buffers]
        if sum(sizes) > _WIDE_PIPE:
            _widen(self._outgoing)
        with self._sending:
            pickle.dump((data, sizes), self._outgoing, pickle.HIGHEST_PROTOCOL)
            self._outgoing.writelines(buffer.raw() for buffer in buffers)
            self._outgoing.flush()

    def receive(self) -> Any:
        """Arrays go straight into numpy's memory, which the system hands out several times as fast as Python's."""
        data, sizes = pickle.load(self._incoming)
        buffers = [np.empty(size, np.uint8) for size in sizes]
        if [self._incoming.readinto(buffer) for buffer in buffers] != sizes:  # type: ignore[attr-defined]
            raise EOFError
        return pickle.loads(data, buffers=buffers)

    def pack(self, value: Any) -> Sealed:
        flow = value.flow if isinstance(value, Result) else value
        if not isinstance(flow, Flow):
            return Sealed.of(value)
        state = {field.name: getattr(flow, field.name) for field in fields(flow) if field.init}
        if flow.mesh is self._mesh:
            del state["mesh"]
        if same_files := flow.origin.files == self._files:
            state["origin"] = replace(flow.origin, files=())
        sealed = Sealed.of(_Packed(state, None if flow is value else replace(value, flow=None), same_files))
        self._mesh, self._files = flow.mesh, flow.origin.files
        return sealed

    def unpack(self, sealed: Sealed) -> Any:
        value = sealed.open()
        if not isinstance(value, _Packed):
            return value
        self._mesh = value.flow.setdefault("mesh", self._mesh)
        self._files = self._files if value.same_files else value.flow["origin"].files
        flow = Flow(**value.flow | {"origin": replace(value.flow["origin"], files=self._files)})
        return replace(value.result, flow=flow) if value.result else flow


def _widen(pipe: IO[bytes]) -> None:
    """It halves the time that a large mesh takes. Only Linux can, and within an allowance for each user."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _WIDE_PIPE)
