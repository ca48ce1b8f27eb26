"""Colours, markers and text, the same in every plot."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

# Okabe and Ito's colours, which the common kinds of colour blindness leave apart, and Tol's indigo.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#F0E442"]
MARKERS = "os^Dv"
GREY = "#999999"
STYLED = len(COLOURS) * len(MARKERS)


def colour(community: int) -> str:
    return COLOURS[community % len(COLOURS)]


def marker(community: int) -> str:
    """The shape changes each time that the colours start again."""
    return MARKERS[community // len(COLOURS) % len(MARKERS)]


def as_text(name: Any, longest: int = 30) -> str:
    """A user's name for something, shortened, and safe from being read as mathematics."""
    text = " ".join(str(name).split())
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return text.replace("$", r"\$")


def open_axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is None:
        ax = plt.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax
