"""What a plugin offers.

Each callable may be a `"module:function"` string, which is imported on first use. It is passed `options`
(an instance of the record's options class) and `progress` if it has parameters of those names.
"""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from hpst_desktop.options import NoOptions

Function = Callable[..., Any] | str
FUNCTIONS = ("read", "accepts", "make", "run", "fit", "restore", "write")  # the fields of records that hold one


def resolve(function: Function) -> Callable[..., Any]:
    return pkgutil.resolve_name(function) if isinstance(function, str) else function


@dataclass(frozen=True)
class Record:
    name: str
    summary: str
    _: KW_ONLY
    options: type = NoOptions


@dataclass(frozen=True)
class Reader(Record):
    """`read(path, options)` returns a Flow or a Series. Its options are always `ReadOptions`.

    A file is offered to a reader if its name ends in one of `suffixes`, in any letter case; `#` stands for a
    digit and `/` for a folder. Where formats share a suffix, those with `accepts(path, first_bytes)` go first.
    An `isolated` reader runs in a worker process, so that a crash in native code becomes an error message.
    """

    read: Function
    suffixes: tuple[str, ...]
    accepts: Function | None = None
    isolated: bool = False


@dataclass(frozen=True)
class Sample(Record):
    """`make()` returns a Flow or a Series."""

    make: Function


@dataclass(frozen=True)
class Analysis(Record):
    """`run(flow)` returns a Result.

    If the function has a parameter `series`, it also gets the Series that the flow is a step of, and if it has one
    named `step`, the flow's place in that. A single flow is a series of one step.
    """

    run: Function


@dataclass(frozen=True)
class Model(Record):
    """`fit(training)` returns named arrays, and `restore(arrays)` makes a Predictor of them.

    The arrays are all that a model file holds. `presets` are named sets of options, and each entry of
    `compared` gives the options for one row of `hpst compare`. `searches` are named grids for `hpst tune`, which takes
    the one named `default` unless it is given another.
    """

    fit: Function
    restore: Function
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    compared: tuple[Mapping[str, Any], ...] = ({},)
    baseline: bool = False
    searches: Mapping[str, Mapping[str, Sequence[Any]]] = field(default_factory=dict)


@dataclass(frozen=True)
class DesignModel(Record):
    """`fit(cases)` returns named arrays, and `restore(arrays)` makes a DesignPredictor of them.

    A fit that has a parameter `checkpoint` can save its state and resume.
    """

    fit: Function
    restore: Function
    baseline: bool = False


@dataclass(frozen=True)
class Writer(Record):
    """`write(flow, path)`; with `series` set, `write(series, path)`.

    The path lies in an empty staging folder. The host moves all that is written there into place.
    """

    write: Function
    suffixes: tuple[str, ...]
    series: bool = False


@dataclass(frozen=True)
class Tool(Record):
    """`run()` returns a Result. The tool becomes the command `hpst NAME`."""

    run: Function
