"""What the caller said about the files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    source: str | None = None
    target: str | None = None
    layer: str | None = None
    weight: str | Literal[False] | None = None
    time: str | None = None
    columns: Sequence[str] | None = None
    directed: bool = False
    decimal: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"`decimal=` must be '.' or ',', not {self.decimal!r}")
        if isinstance(self.columns, str):
            object.__setattr__(self, "columns", [name.strip() for name in self.columns.split(",")])
