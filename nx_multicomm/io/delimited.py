"""Delimited text to a `Table`: its separator, where it starts, and its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nx_multicomm.io.table import Table, side_by_side
from nx_multicomm.io.text import fault, read_utf8, rows

SEPARATORS = "\t;,|"
SAMPLE_LINES = 60

Row = tuple[int, list[str]]


def read_table(
    path: Path,
    encoding: str,
    is_header: Callable[[list[str]], bool] = lambda cells: False,
    otherwise: Callable[[list[str]], bool] = lambda cells: False,
    last_takes_rest: bool = False,
) -> Table:
    """The table in a file. It has names if `is_header` accepts one of the first rows.

    Failing that, `otherwise` may accept one that has no full row above it.
    With `last_takes_rest`, the last column of a space-separated table may hold spaces.
    """
    data = read_utf8(path, encoding)
    starts = _line_starts(data)
    separator, sample = _separator(path, data[: starts[-1]].decode())
    header = next((row for row in sample if is_header(row[1])), None)
    width = _usual_width(sample)[0]
    if header:
        _check_above(path, sample, header)
    else:
        header = _opening_header(sample, width, otherwise)
    width = len(header[1]) if header else width
    line, cells = header or _first_row(sample, width)
    start = starts[line - 1]
    if header and separator == " " and cells[0] in ("#", "%"):
        start, width = data.index(cells[0].encode(), start) + 2, width - 1
    table = _split_regular(path, data, start, separator, line, width)
    if table is None and data.find(b'"', start) < 0:
        table = _split_regular(path, _tidied(data[start:], separator), 0, separator, line, width)
    if table is None:
        table = _split_any(path, data[start:].decode(), separator, line, width, last_takes_rest)
    table = _drop_unfilled(table)
    if not len(table):
        raise fault(path, None, "the file has no rows")
    return _drop_repeated_headers(table.with_header()) if header else table


def _line_starts(data: bytes) -> list[int]:
    """Where the first lines start, through any opening comments, and where the last one ends."""
    starts, wanted = [0], SAMPLE_LINES
    while wanted and starts[-1] < len(data):
        end = data.find(b"\n", starts[-1]) + 1 or len(data)
        wanted -= not _is_remark(data[starts[-1] : end].decode().strip() or "#")
        starts.append(end)
    return starts


def _is_remark(start: str) -> bool:
    """Whether a line opens like a comment, and not like the id "#tag"."""
    if start.startswith(("```", "sep=")):  # a code fence, or Excel's note of the separator
        return True
    return start[:2] in ("#", "# ", "#\t", "##", "%", "% ", "%\t", "%%")


def _usual_width(sample: list[Row]) -> tuple[int, float]:
    """The commonest number of cells above one, and the share of rows that have more than one."""
    widths = [len(cells) for _, cells in sample if not _is_remark(cells[0])]
    counts = Counter(width for width in widths if width > 1)
    width = max(counts, key=lambda w: (counts[w], w), default=1)
    return width, counts.total() / max(len(widths), 1)


def _separator(path: Path, head: str) -> tuple[str, list[Row]]:
    samples = {s: list(rows(path, head, s, strict=False)) for s in SEPARATORS}
    shares = {s: _usual_width(sample)[1] for s, sample in samples.items()}
    best = max(shares, key=lambda s: shares[s])
    if shares[best] >= 0.5:
        return best, samples[best]
    return " ", list(rows(path, head, " ", strict=False))


def _first_row(sample: list[Row], width: int) -> Row:
    for line, cells in sample:
        is_comment = cells[0].startswith(("#", "%")) and len(cells) != width
        if not is_comment and not _is_remark(cells[0]):
            return line, cells
    return sample[0] if sample else (1, [""])


def _opening_header(
    sample: list[Row], width: int, is_header: Callable[[list[str]], bool]
) -> Row | None:
    """A weaker sign of a header counts only at the top of the file or below an empty line."""
    cells_on = dict(sample)
    for line, cells in sample:
        above = cells_on.get(line - 1, [])
        opens = len(above) < width or not all(above) or _is_remark(above[0])
        if opens and len(cells) >= width and is_header(cells):
            return line, cells
    return None


def _check_above(path: Path, sample: list[Row], header: Row) -> None:
    """A title is dropped, so make sure that it is not a row of data."""
    line, names = header
    above = dict(sample).get(line - 1, [])
    if len(above) == len(names) and all(above) and not _is_remark(above[0]):
        raise fault(
            path,
            line,
            "this looks like the header, but the line above looks like data; delete what is "
            "above the header or, if there is no header, name the columns with `columns=`",
        )


def _split_regular(
    path: Path, data: bytes, start: int, separator: str, line: int, width: int
) -> Table | None:
    """The fast way, for a file with one full row on each line from `start`. None for any other."""

    def holds(*pieces: bytes) -> bool:
        return any(data.find(piece, start) >= 0 for piece in pieces)

    if holds(b'"') and (holds(separator.encode() + b' "', b'  "') or data.count(b'"', start) % 2):
        return None
    if separator == " " and (holds(b"\t", b"  ", b"\n ") or data.startswith(b" ", start)):
        return None
    body = pa.py_buffer(data)[start:]
    try:
        parsed = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(autogenerate_column_names=True),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types={f"f{j}": pa.string() for j in range(width + 1)}, check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if not width <= parsed.num_columns <= width + 1:
        return None
    # Only quotes can join lines into one row.
    if holds(b'"') and parsed.num_rows != data.count(b"\n", start, -1) + 1:
        return None
    columns = parsed.columns
    blanks = {b" ", b"\t", b"\f", b"\v"} - {separator.encode()}
    if holds(*blanks) or not data.isascii():
        columns = side_by_side(pc.utf8_trim_whitespace, columns)
    if len(columns) > width and pc.all(pc.equal(columns[-1], "")).as_py():
        columns.pop()
    return Table(path, [], columns, np.arange(line, line + parsed.num_rows), separator)


def _tidied(body: bytes, separator: str) -> bytes:
    """Text without quotes, with stray blanks and lone comments gone but every line kept."""
    if separator == " ":
        body = body.replace(b"\t", b" ")
        while b"  " in body:
            body = body.replace(b"  ", b" ")
        body = body.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    stray = rf"\n(?: +|[#%][^\n{separator}]*)(?=\n|\Z)"
    return re.sub(stray.encode(), b"\n", body)


def _split_any(
    path: Path, body: str, separator: str, first_line: int, width: int, last_takes_rest: bool
) -> Table:
    found: list[Row] = []
    for line, cells in rows(path, body, separator, first_line):
        lone_remark = len(cells) == 1 and cells[0].startswith(("#", "%"))
        if lone_remark or (len(cells) != width and _is_remark(cells[0])):
            continue
        if not found and separator != " ":
            # A last column may be filled in the first row, often the header, and seldom after.
            width = max(width, len(cells))
        if last_takes_rest and separator == " " and len(cells) > width:
            cells[width - 1 :] = [" ".join(cells[width - 1 :])]
        if len(cells) > width or (separator == " " and len(cells) < width):
            raise fault(
                path,
                line,
                f"{len(cells)} cells where the table has {width} columns, separated by "
                f"{separator!r}; a cell that holds the separator needs quotes",
            )
        found.append((line, cells))
    return Table.from_rows(path, found, width, separator)


def _rows_equal(table: Table, cells: list[str]) -> np.ndarray:
    """Which rows start with these cells."""
    equal = np.ones(len(table), dtype=bool)
    for column, cell in zip(table.columns, cells, strict=False):
        equal &= pc.equal(column, cell).to_numpy()
        if not equal.any():
            break
    return equal


def _drop_unfilled(table: Table) -> Table:
    unfilled = _rows_equal(table, [""] * len(table.columns))
    if table.separator == " ":
        unfilled |= _rows_equal(table, ["#"])
    return table.keep(~unfilled)


def _drop_repeated_headers(table: Table) -> Table:
    """Files that were joined end to end repeat their header."""
    return table.keep(~_rows_equal(table, table.names)) if len(table) else table
