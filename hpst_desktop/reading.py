"""Open a source as a flow or a series."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from hpst_desktop.data.calibrate import calibrate
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.series import Series
from hpst_desktop.errors import HpstError, InputError, one_line
from hpst_desktop.host import blaming, call, host
from hpst_desktop.isolation import open_isolated
from hpst_desktop.options import build, describe, split_inline
from hpst_desktop.plugin.records import Sample
from hpst_desktop.sources import frames_of, is_sample, reader_for

Source = str | os.PathLike[str] | Flow | Series


def read(source: Source, step: int = -1, **options: Any) -> Flow:
    """One step of a file, a case folder, a folder or glob of frames, or a sample; by default the last.

    The options are those of `ReadOptions`, and a sample's own.
    """
    return read_series(source, **options)[step]


def read_series(source: Source, **options: Any) -> Series:
    """Every step of a source, each loaded when it is asked for."""
    if isinstance(source, Flow | Series):
        if options:
            raise InputError(f"the data is already read, so these options have no effect: {', '.join(options)}")
        return Series.of(source)
    text = os.fspath(source)
    name, inline = split_inline(text)
    if is_sample(source):
        sample = host().find(Sample, name)
        own = inline | {key: options.pop(key) for key in describe(sample.options) if key in options}
        settings = build(ReadOptions, options)
        with blaming(sample):
            series = Series.of(call(sample.make, options=build(sample.options, own)))
        series = series.map(lambda flow: _labelled(flow, text, "sample", ()))
    else:
        settings = build(ReadOptions, options)
        paths = frames_of(text)
        series = _open(paths[0], settings) if len(paths) == 1 else _frames(paths, settings, text)
    return _with_time_step(series, settings).map(lambda flow: calibrate(flow, settings)).sharing_meshes()


def _open(path: Path, options: ReadOptions) -> Series:
    with _naming(path):
        reader = reader_for(path)
        if reader.isolated:
            series = open_isolated(reader.read, path, options)
        else:
            series = Series.of(call(reader.read, path, options=options))

    def load(step: int) -> Flow:
        with _naming(path):
            return series[step]

    guarded = replace(series, load=load)
    return guarded.map(lambda flow: _labelled(flow, str(path), reader.name, (path,)))


def _frames(paths: list[Path], options: ReadOptions, source: str) -> Series:
    @lru_cache(maxsize=1)
    def load(step: int) -> Flow:
        frame = _open(paths[step], options)
        if len(frame) > 1:
            raise InputError(f"{paths[step]}: it holds {len(frame)} steps of its own, so open it by itself")
        flow = frame[0]
        return _labelled(flow, source, flow.origin.reader, tuple(paths))

    # Frames that state their times must all be read to learn them; most state none, and the first shows that.
    if load(0).time is not None and not options.time_step:
        stated = [load(step).time for step in range(len(paths))]
        times = [time for time in stated if time is not None]
        if len(times) == len(paths) and all(earlier < later for earlier, later in pairwise(times)):
            return Series(times, load)
    return Series.numbered(len(paths), load)


def _with_time_step(series: Series, options: ReadOptions) -> Series:
    if not options.time_step:
        return series
    if series.table is not None and series.table.sample_times is not None:
        return Series.of(replace(series.table, sample_times=series.table.sample_times * options.time_step))
    return Series([step * options.time_step for step in range(len(series))], series.load)


def _labelled(flow: Flow, source: str, reader: str, files: tuple[Path, ...]) -> Flow:
    return replace(flow, origin=replace(flow.origin, source=source, reader=reader, files=(*files, *flow.origin.files)))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Put the file's name before whatever goes wrong while it is read."""
    try:
        yield
    except (HpstError, OSError, ImportError, MemoryError) as error:
        raise InputError(f"{path}: {one_line(error).removeprefix(f'{path}: ')}") from error
    except (Exception, SystemExit) as error:
        raise InputError(f"{path}: the file is damaged or of another format ({one_line(error)})") from error
