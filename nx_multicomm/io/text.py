"""A file's text and rows, and the form of every complaint about them."""

from __future__ import annotations

import csv
import io
import logging
import unicodedata
from collections.abc import Iterator
from pathlib import Path

MAX_BYTES = 2 * 2**30

# How each file was understood. The command line prints these notes.
notes = logging.getLogger("nx_multicomm.io")


def fault(path: Path, line: int | None, cause: str) -> ValueError:
    return ValueError(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")


def check_size(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if size > limit:
        raise fault(path, None, f"{size / 2**20:,.0f} MiB is over the limit of {limit >> 20:,} MiB")


def read_text(path: Path, encoding: str) -> str:
    """The text, with every line end as a newline."""
    check_size(path, MAX_BYTES)
    advice = "save it as CSV in UTF-8, or name its encoding with `encoding=`"
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise fault(path, line, f"not {encoding} text; {advice}") from None
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise fault(path, line, f"a NUL character, so this is not plain text; {advice}")
    if not text or text.isspace():
        raise fault(path, None, "the file is empty")
    return text.removeprefix("\ufeff")


def clean(cell: str) -> str:
    """One spelling for text that looks the same."""
    return unicodedata.normalize("NFC", cell.strip())


def rows(
    path: Path, text: str, separator: str, first_line: int = 1, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row that has any. A space separator means any run of blanks."""
    if separator == " ":
        text = text.replace("\t", " ")
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = first_line
    try:
        for row in reader:
            cells = [clean(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        if strict:
            raise fault(path, line, f"a quote is misplaced or never closed ({error})") from None
