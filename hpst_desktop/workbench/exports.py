"""Write what is in view. Each export is a job that a closing window waits for."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from hpst_desktop.data.arrays import Array
from hpst_desktop.errors import InputError
from hpst_desktop.plugin.result import Result
from hpst_desktop.scenes.look import Look
from hpst_desktop.scenes.scales import drawable_fields
from hpst_desktop.showing import render_steps
from hpst_desktop.staging import check_target, staged
from hpst_desktop.workbench.bench import Workbench
from hpst_desktop.workbench.jobs import Job
from hpst_desktop.workbench.predictions import Predicted
from hpst_desktop.workbench.scripts import Script
from hpst_desktop.writing import write, writer_for

ANIMATION_WIDTH = 1000


def export_data(bench: Workbench, path: Path) -> Job:
    """The step in view. A data set gets the default analysis's fields too."""
    item, step = bench.chosen.frozen(), bench.viewer.step
    writer_for(path)

    def work(job: Job) -> None:
        write((item.result if isinstance(item, Predicted) else item.overview)(step, job), path)

    return _start(bench, path, work, Script(f"Export {item.name}").write(item, step, path))


def export_series(bench: Workbench, path: Path) -> Job:
    item = bench.chosen.frozen()
    if not writer_for(path).series:
        raise InputError(f"{path}: this format holds one step; write a series as .pvd or .xdmf")

    def work(job: Job) -> None:
        series = item.series(job)

        def load(step: int) -> Any:
            job.report("Writing", step, len(series))
            return series.load(step)

        write(replace(series, load=load), path)

    return _start(bench, path, work, Script(f"Export every step of {item.name}").write(item, None, path))


def export_picture(bench: Workbench, path: Path, pixels: Array) -> Job:
    """`pixels` is the view as it is on the screen."""
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: pictures are written as .png")

    def work(_: Job) -> None:
        from PIL import Image

        with staged(path) as temporary:
            Image.fromarray(pixels).save(temporary)

    return _start(bench, path, work, picture_script(bench, path, pixels.shape[1]))


def picture_script(bench: Workbench, path: Path, width: int) -> Script:
    item = bench.chosen
    return Script(f"Draw {item.name}").render(item, bench.viewer.step, _look_in_view(bench), path, width)


def probe_script(bench: Workbench) -> Script:
    """The field in view at the probe, and along the line."""
    frame, ends = bench.viewer.frame, bench.viewer.outlook.line
    assert frame
    item, step = frame.content.item, frame.content.step
    script = Script(f"Probe {frame.look.field}")
    if frame.sample is not None:
        script.probe(item, step, frame.look.field, frame.sample)
    return script.line(item, step, frame.look, ends) if frame.line and ends is not None else script


def export_animation(bench: Workbench, path: Path) -> Job:
    item, look = bench.chosen.frozen(), _look_in_view(bench)
    if path.suffix.lower() != ".gif":
        raise InputError(f"{path}: animations are written as .gif")

    def work(job: Job) -> None:
        def result_at(step: int) -> Result:
            own = item.result(step, job)
            return own if look.field in drawable_fields(own) else item.overview(step, job)

        captions = {step: item.caption(step) for step in item.steps}
        render_steps(result_at, captions, path, look, ANIMATION_WIDTH, job)

    return _start(bench, path, work, Script(f"Animate {item.name}").render(item, None, look, path, ANIMATION_WIDTH))


def export_model(bench: Workbench, path: Path) -> Job:
    if (model := bench.model) is None:
        raise InputError("choose a fitted model first")
    script = Script(f"Save {model.fitted.label}").save_model(model, path)
    return _start(bench, path, lambda _: model.fitted.surrogate.save(path), script)


def export_report(bench: Workbench, path: Path, label: str) -> Job:
    """The report of the whole pipeline, which fits the model again beside the baselines."""
    data = bench.fit_data
    step = data.nearest_step(bench.viewer.step)

    def work(job: Job) -> None:
        inputs = data.flow(step, job).origin.files
        check_target(path, inputs)
        with tempfile.TemporaryDirectory() as folder:
            job.call("hpst_desktop.workbench.training:report", data.series(job, [step]), Path(folder), label)
            with staged(path, inputs) as temporary:
                shutil.copyfile(Path(folder) / "report.html", temporary)

    return _start(bench, path, work, Script(f"Report on {data.name}").report(data, step, label, path.with_suffix("")))


def _look_in_view(bench: Workbench) -> Look:
    """With all that the window decided by itself made explicit."""
    frame, camera = bench.viewer.frame, bench.viewer.outlook.camera
    if frame is None or frame.main.colouring is None:
        raise InputError("there is no field in view to draw")
    limits = () if frame.main.colouring.is_flag else frame.main.colouring.limits
    patches = tuple(name for name in frame.look.patches if name in frame.main.flow.patches)
    return replace(frame.look, limits=limits, patches=patches, camera=(camera or frame.camera).numbers)


def _start(bench: Workbench, path: Path, work: Callable[[Job], Any], script: Script) -> Job:
    def done(_: Any) -> None:
        bench.record(script)
        bench.said.emit(f"Wrote {path}")

    return bench.jobs.start(f"Writing {path.name}", work, done, stopping="finish")
