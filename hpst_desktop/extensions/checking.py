"""Run the contract's checks on a plugin, in a worker, so that even a crash is only a failed check."""

from collections import Counter
from pathlib import Path

from hpst_desktop.errors import HpstError, InputError, PluginError, unknown
from hpst_desktop.extensions.checks import checks_for
from hpst_desktop.host import host
from hpst_desktop.plugin.records import Record
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress
from hpst_desktop.worker import Worker


def check_plugin(name: str, example: Path | None = None, progress: Progress | None = None) -> Result:
    """The table `checks`, each `passed`, `failed` or `declined`. The exit code is 1 if any failed."""
    current, progress = host(), progress or Progress()
    if name in current.problems:
        raise PluginError(f"the plugin '{name}' did not load: {current.problems[name]}")
    if name not in current.loaded:
        raise unknown("plugin that is switched on", name, current.loaded)
    wanted = [(record, check) for record in current.plugins[name] for check in checks_for(record)]
    rows, worker = [], Worker()
    try:
        for done, (record, check) in enumerate(wanted):
            if progress.cancelled:
                break
            progress.report(f"Checking {name}", done, len(wanted))
            worker, outcome, detail = worker if worker.alive else Worker(), "passed", ""
            try:
                worker.call(_run_check, type(record), record.name, check, example)
            except HpstError as error:
                outcome, detail = "declined" if isinstance(error, InputError) else "failed", str(error)
            rows.append({"record": record.name, "check": check, "outcome": outcome, "detail": detail})
    finally:
        worker.close()
    counts = Counter(row["outcome"] for row in rows)
    numbers = {outcome: counts[outcome] for outcome in ("passed", "declined", "failed")}
    return Result(numbers, tables={"checks": rows}, exit_code=int(counts["failed"] > 0))


def _run_check(kind: type[Record], name: str, check: str, example: Path | None) -> None:
    record = host().find(kind, name)
    checks_for(record, example)[check](record)
