"""A file's text and rows, and the form of every complaint about them."""

from __future__ import annotations

import codecs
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


def read_utf8(path: Path, encoding: str) -> bytes:
    """The text in UTF-8, with every line end as a newline. Large tables stay bytes, for speed."""
    check_size(path, MAX_BYTES)
    advice = "save it as CSV in UTF-8, or name its encoding with `encoding=`"
    data = path.read_bytes()
    try:
        if encoding != "utf-8":
            data = data.decode(encoding).encode()
        elif not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise fault(path, line, f"not {encoding} text; {advice}") from None
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}") from None
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise fault(path, line, f"a NUL character, so this is not plain text; {advice}")
    if not data or data.isspace():
        raise fault(path, None, "the file is empty")
    return data


def read_text(path: Path, encoding: str) -> str:
    return read_utf8(path, encoding).decode()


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
