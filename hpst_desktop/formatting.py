"""Numbers and headings as every front end shows them."""

import math
from collections.abc import Mapping
from typing import Any

from hpst_desktop.data.series import Series
from hpst_desktop.plugin.result import Result

HEADINGS = {
    "r2": "R²",
    "r2_std": "±",
    "mae": "MAE",
    "rmse": "RMSE",
    "divergence": "mean |div|",
    "fit_seconds": "fit [s]",
}


def shown(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_member(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        items = list(map(_member, value))
        return ", ".join(items if len(items) <= 24 else [*items[:3], "...", items[-1]]) or "none"
    return str(value)


def _member(value: Any) -> str:
    return f"[{shown(value)}]" if isinstance(value, list) else shown(value)


def moment(series: Series, step: int) -> str:
    """The time of a step, or its number. A lone step at time zero is a steady flow, and has none."""
    if series.timed and (len(series) > 1 or series.times[step]):
        return f"t = {series.times[step]:.6g}"
    return f"step {step}" if len(series) > 1 else ""


def title_of(name: str, unit: str | None) -> str:
    return f"{name} [{unit}]" if unit else name


def plain(value: Any) -> Any:
    """The value as strict JSON has it: arrays as lists, and None for what is not finite."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or type(value) in (str, int, bool) else str(value)


def number_rows(result: Result) -> list[tuple[str, str]]:
    """Each number's name, and its value with its unit."""
    return [(name, f"{shown(value)} {result.units.get(name) or ''}".strip()) for name, value in result.numbers.items()]


def table_rows(result: Result, name: str) -> list[list[str]]:
    """A table as text, with the headings first."""
    rows = result.tables[name]
    keys = list(rows[0]) if rows else []
    headings = [title_of(HEADINGS.get(key, key), result.units.get(key)) for key in keys]
    return [headings, *([f"{row[k]:.2f}" if k == "fit_seconds" else shown(row.get(k)) for k in keys] for row in rows)]
