"""Results on stdout, and progress on stderr."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hpst_desktop.formatting import number_rows, plain, table_rows
from hpst_desktop.plugin.result import Result
from hpst_desktop.progress import Progress, Update


def print_result(result: Result, *, as_json: bool) -> None:
    if as_json:
        extras = {"units": {name: unit for name, unit in result.units.items() if unit}, "notes": result.notes}
        extras |= {"fields": list(result.fields)} if result.fields else {}
        extras |= {"curves": {name: vars(curve) for name, curve in result.curves.items()}}
        content = {**{name: value for name, value in extras.items() if value}, **result.tables, **result.numbers}
        print(json.dumps(plain(content)))
        return
    _print_columns(number_rows(result))
    for name in result.tables:
        print(f"\n{name}")
        _print_columns(table_rows(result, name), indent="  ")
    if result.notes:
        print("", *result.notes, sep="\n")


def _print_columns(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal. In a log, one line for each stage and for each tenth of a long one."""
    from tqdm import tqdm

    bar: Any = None

    def show(update: Update) -> None:
        nonlocal bar
        loss = "" if update.loss is None else f"loss {update.loss:.4g}"
        if not sys.stderr.isatty():
            if not update.total:
                print(update.stage, file=sys.stderr)
            elif loss and update.done % max(update.total // 10, 1) == 0:
                print(f"{update.stage}: {update.done}/{update.total}, {loss}", file=sys.stderr)
            return
        if bar is None or bar.desc != update.stage:
            if bar is not None:
                bar.close()
            bar = tqdm(
                desc=update.stage, total=update.total, leave=False, bar_format=None if update.total else "{desc}"
            )
        bar.set_postfix_str(loss, refresh=False)
        bar.update(update.done - bar.n)

    try:
        yield Progress(show)
    finally:
        if bar is not None:
            bar.close()
