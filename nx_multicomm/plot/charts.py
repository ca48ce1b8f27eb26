"""Layer weights and learning curves."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes

from nx_multicomm.plot.style import MARKERS, as_text, colour, open_axes

MOST_BARS = 30


def layer_weights(weights: Any, *, ax: Axes | None = None) -> Axes:
    """Draw a bar for the weight of each layer and view: the 30 heaviest, in order.

    Parameters
    ----------
    weights : Communities, or mapping from name to weight
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import nx_multicomm as mc
    >>> ax = mc.plot.layer_weights({"lunch": 0.3, "work": 0.7})
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['work', 'lunch']
    """
    weights = getattr(weights, "layer_weights", weights)
    names = sorted(weights, key=lambda name: -weights[name])[:MOST_BARS]
    ax = open_axes(ax, 6, 1 + 0.3 * len(names))
    bars = ax.barh(range(len(names)), [weights[name] for name in names], color=colour(0))
    ax.bar_label(bars, fmt="%.2f", padding=3)
    ax.set_yticks(range(len(names)), [as_text(name) for name in names])
    ax.invert_yaxis()
    ax.margins(x=0.12)
    partial = f" (the heaviest {len(names)} of {len(weights)})" if len(names) < len(weights) else ""
    ax.set_xlabel("weight" + partial)
    return ax


def learning_curve(
    curves: Mapping[Any, Any], *, score: str = "NMI", ax: Axes | None = None
) -> Axes:
    """Draw a score against the number of answers.

    Parameters
    ----------
    curves : mapping
        From a number of answers to the score, or from each curve's name to such a mapping.
    score : str
        The title of the vertical axis.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import nx_multicomm as mc
    >>> ax = mc.plot.learning_curve({"chosen": {0: 0.7, 20: 0.95}, "random": {0: 0.7, 20: 0.8}})
    >>> len(ax.lines)
    2
    """
    named = all(hasattr(curve, "items") for curve in curves.values())
    ax = open_axes(ax, 6, 4)
    lines = []
    for i, curve in enumerate(curves.values() if named else [curves]):
        points = sorted(curve.items())
        answers, scores = [x for x, _ in points], [y for _, y in points]
        lines += ax.plot(answers, scores, color=colour(i), marker=MARKERS[i % len(MARKERS)], ms=4)
    if named:
        ax.legend(lines, [as_text(name) for name in curves], frameon=False)
    ax.set(xlabel="answers", ylabel=as_text(score))
    ax.locator_params(axis="x", integer=True)
    ax.grid(axis="y", alpha=0.3)
    return ax
