"""A batch's tables and result, made from its record one row at a time."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from hpst_desktop.jobs.batching.inputs import SUMMARY
from hpst_desktop.jobs.batching.items import Entry, Item, Items
from hpst_desktop.jobs.folder import Folder
from hpst_desktop.jobs.options import STOPPED
from hpst_desktop.jobs.tables import Row, write_table
from hpst_desktop.plugin.result import Result

_FAILURES_SHOWN = 20
_CLOSING = ("output", "seconds", "notes", "error")
_OURS = ("source", "step", "time", "status", *_CLOSING)


def summarise(items: Items, folder: Folder, *, stopped: bool) -> Result:
    counts, failures = Counter[str](), list[Row]()
    spans: dict[str, _Span] = {}
    tables: dict[str, None] = {}
    for item in items:
        entry = items.entry(item)
        status = _status(entry)
        counts["skipped" if entry and entry["run"] != items.run else status] += 1
        if entry and status == "failed" and len(failures) < _FAILURES_SHOWN:
            failures.append({**_place(item, None), "step": item.frame, "error": entry["error"]})
        if entry and status == "done":
            tables |= dict.fromkeys(entry["tables"])
            for name, value in entry["numbers"].items():
                if type(value) in (int, float):
                    spans.setdefault(name, _Span()).add(value)

    with folder.writing(SUMMARY, ".csv") as (draft, summary):
        write_table(draft, partial(_rows, items), _CLOSING)
    notes = []
    for name, stem in _stems(list(tables)).items():
        with folder.writing(stem, ".csv") as (draft, place):
            write_table(draft, partial(_table_rows, items, name))
        notes.append(f"The rows of '{name}' from all inputs are in {place}.")
    if counts["failed"] > len(failures):
        notes.append(f"These are the first {len(failures)} failures; the summary has them all.")
    if stopped:
        notes.append("The batch was stopped. The same command goes on from here.")
    if all(failure["step"] is None for failure in failures):
        failures = [{"source": failure["source"], "error": failure["error"]} for failure in failures]
    overview: list[Row] = [{"number": name, **span.row()} for name, span in spans.items()]
    shown = {"overview": overview, "failures": failures}
    states = ("done", "skipped", "failed", *(["pending"] if stopped else []))
    return Result(
        {"tasks": counts.total(), **{state: counts[state] for state in states}, "summary": summary},
        tables={name: rows for name, rows in shown.items() if rows},
        notes=notes,
        exit_code=STOPPED if stopped else int(counts["failed"] > 0),
    )


@dataclass
class _Span:
    count: int = 0
    total: float = 0
    low: float = math.inf
    high: float = -math.inf

    def add(self, value: float) -> None:
        self.count, self.total = self.count + 1, self.total + value
        self.low, self.high = min(self.low, value), max(self.high, value)

    def row(self) -> Row:
        return {"min": self.low, "mean": self.total / self.count, "max": self.high, "rows": self.count}


def _status(entry: Entry | None) -> str:
    return "pending" if not entry else "failed" if "error" in entry else "done"


def _rows(items: Items) -> Iterator[Row]:
    for item in items:
        entry = items.entry(item)
        row = {**_place(item, entry), "status": _status(entry)}
        if entry and row["status"] == "done":
            row |= _apart(entry["numbers"], _OURS) | {"seconds": entry["seconds"], "notes": " ".join(entry["notes"])}
            row |= {"output": list(entry["outputs"])[-1]} if entry["outputs"] else {}
        yield row | {"error": (entry or {}).get("error")}


def _table_rows(items: Items, name: str) -> Iterator[Row]:
    for item in items:
        entry = items.entry(item) or {}
        for row in entry.get("tables", {}).get(name, ()):
            yield _place(item, entry) | _apart(row, ("source", "step", "time"))


def _place(item: Item, entry: Entry | None) -> dict[str, Any]:
    place = {"source": item.input.label, "step": item.frame, "time": (entry or {}).get("time")}
    return {name: value for name, value in place.items() if value is not None}


def _apart(row: Row, taken: tuple[str, ...]) -> dict[str, Any]:
    return {f"result_{name}" if name in taken else name: value for name, value in row.items()}


def _stems(names: list[str]) -> dict[str, str]:
    stems: dict[str, str] = {}
    for name in names:
        stem = f"{SUMMARY}_" + re.sub(r"\W+", "_", name)[:100]
        stems[name] = f"{stem}-{len(stems)}" if stem in stems.values() else stem
    return stems
