"""Pictures and the window, in a process that has no torch."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from hpst_desktop.data.flow import Flow
from hpst_desktop.errors import NO_OPENGL, HpstError, InputError, unknown
from hpst_desktop.formatting import moment
from hpst_desktop.host import call
from hpst_desktop.options import build
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series
from hpst_desktop.scenes.colours import Colouring
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.scales import has_field
from hpst_desktop.staging import check_target, staged
from hpst_desktop.worker import Callback, Crashed, KeptWorker, Worker

_PICTURES = "hpst_desktop.scenes.pictures"
_drawing = KeptWorker(quiet=True, preload=_PICTURES)


def render(
    source: Source | Result,
    path: str | os.PathLike[str],
    field: str = "speed",
    *,
    width: int = 1400,
    here: bool = False,
    progress: Progress | None = None,
    **look: Any,
) -> Path:
    """Save a PNG of the last step, or a GIF of all steps. No display is needed.

    The field is one of the flow's own or of the default analysis. The other keywords are those of `Look`.
    `here` draws in this process, which spares a copy of the data; the process must not use torch afterwards.
    """
    if isinstance(source, Result) and source.flow is None:
        raise InputError("this result has no flow to draw")
    given = source if isinstance(source, Result) else Result()
    series, chosen = read_series(given.flow or source), build(Look, {"field": field, **look})  # type: ignore[arg-type]

    def result_at(step: int) -> Result:
        return replace(given, flow=series[step])

    captions = {step: moment(series, step) for step in range(len(series))}
    return render_steps(result_at, captions, Path(path).expanduser(), chosen, width, progress or Progress(), here=here)


def render_steps(
    result_at: Callable[[int], Result],
    captions: Mapping[int, str],
    target: Path,
    look: Look,
    width: int,
    progress: Progress,
    *,
    here: bool = False,
) -> Path:
    """`captions` has an entry for each step. A PNG takes the last."""
    kind = target.suffix.lower().removeprefix(".")
    if kind not in ("png", "gif"):
        raise InputError(f"{target}: pictures are written as .png, and animations as .gif")
    if not 100 <= width <= 8192:
        raise InputError(f"the width must be from 100 to 8192 pixels, not {width}")
    check_target(target)
    inputs: set[Path] = set()

    @lru_cache(maxsize=1)
    def subject(step: int) -> Result:
        """With no more than is drawn, since it is sent to the worker."""
        progress.check()
        result = result_at(step)
        assert result.flow
        inputs.update(result.flow.origin.files)
        for name in set(look.patches) - set(result.flow.patches):
            raise unknown("patch", name, result.flow.patches)
        wanted = {look.field, look.field.rpartition(".")[0]}
        lacking = not has_field(result, look.field)  # the others' names then serve to say what there is
        fields = {name: x for name, x in result.flow.fields.items() if name in wanted or lacking}
        return Result(units=dict(result.units), flow=replace(result.flow, fields=fields, off_sample_fields={}))

    shown = dict(list(captions.items())[0 if kind == "gif" else -1 :])
    with staged(target, inputs) as temporary:
        if here:
            call(f"{_PICTURES}:draw_steps", subject, shown, look, width, temporary, progress=progress)
        else:
            arguments = Callback(subject), shown, look, width, temporary.absolute()
            _drawn("draw_steps", arguments, progress, meanwhile=lambda: subject([*shown][-1]))
    return target


def view(source: Source | Result | None = None, **options: Any) -> None:
    """Open the window, and return when it is closed. The options are those of `read`."""
    with Worker() as worker:
        worker.call("hpst_desktop.qt.launch:launch", source.flow if isinstance(source, Result) else source, options)


def pictures(flow: Flow, colourings: Mapping[str, Colouring], width: int) -> dict[str, bytes]:
    return _drawn("draw", (flow, colourings, width), Progress())


def _drawn(function: str, arguments: Iterable[Any], progress: Progress, meanwhile: Callable[[], Any] = bool) -> Any:
    """`meanwhile` is work to do while the worker starts."""
    with _drawing.turn() as worker:
        meanwhile()
        try:
            return worker.call(f"{_PICTURES}:{function}", *arguments, listener=progress.relay)
        except Crashed as error:
            raise HpstError(f"{error}; {NO_OPENGL}") from error
