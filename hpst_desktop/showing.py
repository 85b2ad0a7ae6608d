"""Pictures and the window, each in a process of its own, away from torch."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from hpst_desktop.analysis import DEFAULT_ANALYSIS, analyze
from hpst_desktop.data.flow import Flow
from hpst_desktop.errors import HpstError, InputError, unknown
from hpst_desktop.formatting import moment
from hpst_desktop.options import build
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.reading import Source, read_series
from hpst_desktop.scenes.colours import Colouring
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.scales import colouring_of, drawable_fields
from hpst_desktop.staging import check_target, staged
from hpst_desktop.worker import Callback, Crashed, Worker

__all__ = ["colouring_of", "pictures", "render", "render_steps", "view"]

NO_OPENGL = "drawing needs OpenGL 3.2; on Debian or Ubuntu: apt install libgl1 libegl1 libglx-mesa0 libgl1-mesa-dri"


def render(
    source: Source | Result,
    path: str | os.PathLike[str],
    field: str = "speed",
    *,
    width: int = 1400,
    progress: Progress | None = None,
    **look: Any,
) -> Path:
    """Save a PNG of the last step, or a GIF of all steps. No display is needed.

    The field is one of the flow's own or of the default analysis. The other keywords are those of `Look`.
    """
    if isinstance(source, Result) and source.flow is None:
        raise InputError("this result has no flow to draw")
    given = source if isinstance(source, Result) else Result()
    series, chosen = read_series(given.flow or source), build(Look, {"field": field, **look})  # type: ignore[arg-type]

    def result_at(step: int) -> Result:
        return having_field(series[step], field, given)

    captions = {step: moment(series, step) for step in range(len(series))}
    return render_steps(result_at, captions, Path(path).expanduser(), chosen, width, progress or Progress())


def having_field(flow: Flow, field: str, given: Result | None = None) -> Result:
    """The flow as a result, with the default analysis if the field needs that."""
    result = replace(given or Result(), flow=flow)
    if field in ("velocity", *drawable_fields(result)) or flow.velocity is None:
        return result
    return analyze(flow, DEFAULT_ANALYSIS)


def render_steps(
    result_at: Callable[[int], Result],
    captions: Mapping[int, str],
    target: Path,
    look: Look,
    width: int,
    progress: Progress,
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
        wanted = {look.field, look.field.rpartition(".")[0]} & result.flow.fields.keys()
        if not wanted and look.field not in ("velocity", *drawable_fields(result)):
            result.flow.require(look.field)  # which says what there is
        fields = {name: result.flow.fields[name] for name in wanted}
        return Result(units=dict(result.units), flow=replace(result.flow, fields=fields, off_sample_fields={}))

    shown = dict(list(captions.items())[0 if kind == "gif" else -1 :])
    arguments = Callback(subject), shown, look, width, kind
    picture = _drawn("draw_steps", arguments, progress, meanwhile=lambda: subject([*shown][-1]))
    with staged(target, inputs) as temporary:
        temporary.write_bytes(picture)
    return target


def view(source: Source | Result | None = None, **options: Any) -> None:
    """Open the window, and return when it is closed. The options are those of `read`."""
    with Worker() as worker:
        worker.call("hpst_desktop.qt.launch:launch", source.flow if isinstance(source, Result) else source, options)


def pictures(flow: Flow, colourings: Mapping[str, Colouring], width: int) -> dict[str, bytes]:
    return _drawn("draw", (flow, colourings, width), Progress())


def _drawn(function: str, arguments: Iterable[Any], progress: Progress, meanwhile: Callable[[], Any] = bool) -> Any:
    """`meanwhile` is work to do while the worker starts."""
    with Worker(quiet=True, preload="hpst_desktop.scenes.pictures") as worker:
        meanwhile()
        try:
            return worker.call(f"hpst_desktop.scenes.pictures:{function}", *arguments, listener=progress.relay)
        except Crashed as error:
            raise HpstError(f"{error}; {NO_OPENGL}") from error
