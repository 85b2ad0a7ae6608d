"""Parse a table's rows: typed and fast where they are regular, else cell by cell with exact messages."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from hpst_desktop.plugin import Array, InputError
from hpst_io.tables.layout import Layout
from hpst_io.tables.text import NO_VALUE, are_comments, cell_pattern, split_cells

# Decimal mark and grouping mark, from the plainest. The first that reads every cell holds for the whole file.
_CONVENTIONS = ((".", None), (",", None), (".", ",'\u00a0\u202f"), (",", ".'\u00a0\u202f"))


def parse_rows(source: Path | bytes, layout: Layout, wanted: list[int]) -> tuple[list[Array], list[str]]:
    """The wanted columns of UTF-8 text, with NaN for empty cells, and notes on what was passed over."""
    table, notes = _regular(source, layout, wanted), list[str]()
    if table is None:
        table, notes = _irregular(source, layout, wanted)
    if table.is_empty():
        raise InputError("there are no rows of numbers")
    return list(table.to_numpy().T), notes


def _content(source: Path | bytes) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def _regular(source: Path | bytes, layout: Layout, wanted: list[int]) -> pl.DataFrame | None:
    # polars takes a point for a decimal mark even among decimal commas, where it may group thousands.
    if layout.separator is None or (layout.decimal_comma and _content(source).count(b".") > layout.preamble.count(".")):
        return None
    schema = {str(i): pl.Float64 if i in wanted else pl.String for i in range(layout.width)}
    with suppress(pl.exceptions.PolarsError):
        table = pl.read_csv(
            source,
            has_header=False,
            separator=layout.separator,
            skip_lines=layout.first_row,
            schema=schema,
            decimal_comma=layout.decimal_comma,
            glob=False,
        )
        if any(table.null_count().row(0)):
            table = table.filter(~pl.all_horizontal(pl.all().is_null()))
        # A row that was cut short also ends in nulls, so only the slow way can vouch for those.
        if not table[:, -1].null_count():
            return table.select(map(str, wanted))
    return None


def _irregular(source: Path | bytes, layout: Layout, wanted: list[int]) -> tuple[pl.DataFrame, list[str]]:
    content = _content(source)
    text = content.decode("utf-8-sig", errors="replace").encode() if not content.isascii() else content
    line, separator = pl.col("line"), layout.separator
    lines = pl.read_lines(text, row_index_name="number", row_index_offset=1).slice(layout.first_row)
    lines = lines.filter(
        line.str.strip_chars(' \t\r,;|"\x1a') != "",
        ~are_comments(line),
        ~line.is_in([header.rstrip("\r") for header in layout.preamble.split("\n")]),  # repeated in joined files
    )
    lines, notes = _without_footer(lines, layout, wanted[0])
    rows = lines.select("number", cells=(line + (separator or " ")).str.extract_all(cell_pattern(separator)))
    _check_lengths(rows, layout)
    trimmed = f' \t\r"{separator or ""}'
    cells = rows.select(pl.col("cells").list.get(i).str.strip_chars(trimmed).alias(str(i)) for i in wanted)
    failures = []
    for decimal, grouping in _CONVENTIONS:
        parsed = cells.select(_number(cells[name], decimal, grouping) for name in cells.columns)
        if not any(parsed.null_count().row(0)):
            return parsed, notes
        failures.append(parsed)
    parsed = min(failures[:2], key=lambda table: sum(table.null_count().row(0)))
    row, name = min(
        (int(parsed[name].is_null().arg_true()[0]), name) for name in parsed.columns if parsed[name].has_nulls()
    )
    column = f"'{layout.names[int(name)]}'" if layout.names else int(name) + 1
    raise InputError(
        f"line {rows['number'][row]}, column {column}: '{cells[name][row][:40]}' is not a number like the rest"
    )


def _without_footer(lines: pl.DataFrame, layout: Layout, column: int) -> tuple[pl.DataFrame, list[str]]:
    """Drop the closing lines that begin with words, such as a total or SU2's run settings."""
    count = 0
    for text in reversed(lines["line"].tail(50).to_list()):
        cells = split_cells(text, layout.separator)
        first = cells[column] if column < len(cells) else cells[0]
        if not first.lstrip("(*_=")[:1].isalpha() or first.lower() in ("nan", "inf"):
            break
        count += 1
    if not count:
        return lines, []
    return lines.head(-count), [f"The text from line {lines['number'][-count]} on is no data, and is left out."]


def _check_lengths(rows: pl.DataFrame, layout: Layout) -> None:
    cells = pl.col("cells")
    surplus = cells.list.slice(layout.width).list.join("").str.strip_chars(' \t\r,;|"') != ""
    for number, found in rows.filter((cells.list.len() < layout.width) | surplus).head(1).iter_rows():
        cause = ": the file may be truncated" if number == rows["number"][-1] and len(found) < layout.width else ""
        if layout.separator == "," and len(found) > layout.width:
            cause = ": decimal commas need another separator, or quotes"
        raise InputError(f"line {number} has {len(found)} cells where the table has {layout.width}{cause}")


def _number(cells: pl.Series, decimal: str, grouping: str | None) -> pl.Series:
    """Null where a cell is neither a number nor a usual way to write that there is none."""
    if decimal == "." and not grouping and not (plain := cells.cast(pl.Float64, strict=False)).has_nulls():
        return plain
    text = pl.col(cells.name).str.to_lowercase()
    blank = text.is_in(NO_VALUE)
    text = text.replace({"true": "1", "false": "0"}).str.replace_all("−", "-").str.replace("d", "e")
    if grouping:
        grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}([{grouping}]\d{{3}})+([{decimal}]\d*)?$")
        text = pl.when(grouped).then(text.str.replace_all(f"[{grouping}]", "")).otherwise(text)
    if decimal == ",":
        text = pl.when(~text.str.contains(".", literal=True)).then(text.str.replace(",", "."))
    number = pl.when(blank).then(float("nan")).otherwise(text.cast(pl.Float64, strict=False))
    return cells.to_frame().select(number.alias(cells.name)).to_series()
