"""Moving single nodes between communities: the inner loop of Louvain and Leiden."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...jit import kernel
from ...network import Array
from .objective import Objective
from .rows import INDEX, Rows, renumber

# A move must gain this share of the terms compared, so that rounding cannot cause a cycle.
ROUNDING = 1e-6
MAX_SWEEPS = 100

_UNBOUNDED = np.zeros(0, INDEX)
_NO_NOISE = np.zeros(0)


class Tally(NamedTuple):
    """Each community's size, and its strength in each channel.

    `totals` is a communities x channels table. Where that would be mostly zeros, as with many
    layers or snapshots, it is a hash table instead, with `keys` (0 marks a free slot).
    `vacant[1 : vacant[0] + 1]` are the communities without a node.
    """

    sizes: Array
    vacant: Array
    keys: Array
    totals: Array


def move_nodes(
    objective: Objective, labels: Array, rng: np.random.Generator, tolerance: float
) -> tuple[Array, int, float]:
    """Improve `labels` until a sweep gains under `tolerance` of what all sweeps have gained.

    Returns the new labels without gaps, their number and the gain in quality.
    """
    labels = labels.copy()
    capacity = min(objective.n, 2 * int(labels.max()) + 16)
    tally = _tally(objective, labels, capacity)
    order = _visiting_order(objective.n, rng)
    waiting = np.ones(objective.n, np.uint8)
    scratch = _scratch(objective, capacity)
    gained = 0.0
    for _ in range(MAX_SWEEPS):
        gain = _sweep(objective, tally, labels, order, waiting, _UNBOUNDED, _NO_NOISE, *scratch)
        gained += gain
        if gain <= tolerance * gained:
            break
        # A sweep adds at most one key for each strength.
        if (
            np.count_nonzero(tally.keys) + len(objective.strengths.values)
            > 0.8 * len(tally.keys)
            > 0
        ):
            tally = _tally(objective, labels, capacity)
    return *renumber(labels), gained


def refine(
    objective: Objective, bounds: Array, rng: np.random.Generator, theta: float
) -> tuple[Array, int]:
    """Split the communities `bounds` into connected parts, grown from single nodes.

    A node that is still alone joins a part with odds exp(gain / theta), if that gains at all.
    """
    labels = np.arange(objective.n, dtype=INDEX)
    tally = _tally(objective, labels, objective.n)
    order = _visiting_order(objective.n, rng)
    waiting = np.ones(objective.n, np.uint8)
    # The largest of the gains plus Gumbel noise is a draw with those odds.
    noise = (
        rng.gumbel(0, theta * objective.unit, min(8 * objective.n, 4099)) if theta else _NO_NOISE
    )
    scratch = _scratch(objective, objective.n)
    _sweep(objective, tally, labels, order, waiting, bounds, noise, *scratch)
    return renumber(labels)


def _visiting_order(n: int, rng: np.random.Generator) -> Array:
    """A random order, in runs of consecutive nodes on large graphs, to read memory in order."""
    run = min(1 + n // 2048, 64)
    firsts = rng.permutation(np.arange(0, n, run, dtype=INDEX))
    order = (firsts[:, None] + np.arange(run, dtype=INDEX)).ravel()
    return order[order < n]


def _scratch(objective: Objective, capacity: int) -> tuple[Array, Array]:
    return np.zeros(capacity), np.empty(objective.n + 1, INDEX)


def _tally(objective: Objective, labels: Array, capacity: int) -> Tally:
    cells = capacity * len(objective.factors)
    slots = 1 << (3 * len(objective.strengths.values) + 1).bit_length()
    hashed = cells > 2 * slots
    tally = Tally(
        np.zeros(capacity, INDEX),
        np.zeros(capacity + 1, INDEX),
        np.zeros(slots if hashed else 0, np.uint64),
        np.zeros(slots if hashed else cells),
    )
    _count(objective.strengths, np.uint64(len(objective.factors)), labels, tally)
    return tally


@kernel
def _slot(keys: Array, cell: np.uint64, claim: bool) -> np.uint64:
    """Where a cell of the table is kept. A missing one gets a free slot, whose total is 0."""
    if len(keys) == 0:
        return cell
    key, mask = cell + np.uint64(1), np.uint64(len(keys) - 1)
    slot = (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(30)) & mask
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + np.uint64(1)) & mask
    if claim:
        keys[slot] = key
    return slot


@kernel
def _count(strengths: Rows, width: np.uint64, labels: Array, tally: Tally) -> None:
    starts, channels, amounts = strengths
    sizes, vacant, keys, totals = tally
    claim = len(keys) > 0
    for node in range(len(labels)):
        sizes[labels[node]] += 1
        for entry in range(starts[node], starts[node + 1]):
            totals[_slot(keys, labels[node] * width + channels[entry], claim)] += amounts[entry]
    for community in range(len(sizes)):
        if sizes[community] == 0:
            vacant[0] += 1
            vacant[vacant[0]] = community


@kernel
def _sweep(
    objective: Objective,
    tally: Tally,
    labels: Array,
    order: Array,
    waiting: Array,
    bounds: Array,
    noise: Array,
    pull: Array,
    nearby: Array,
) -> float:
    """Move each waiting node to its best community, and return the gain in quality.

    With `bounds`, only lone nodes move, and only within their bound.
    """
    starts, neighbours, weights = objective.links
    first, channels, amounts = objective.strengths
    partners, factors = objective.partners, objective.factors
    sizes, vacant, keys, totals = tally
    width = np.uint64(len(factors))
    refining, hashed = len(bounds) > 0, len(keys) > 0
    gained, draws = 0.0, 0
    for node in order:
        if not waiting[node]:
            continue
        waiting[node] = 0
        own = labels[node]
        if refining and sizes[own] > 1:
            continue
        found = np.uint64(0)
        for entry in range(starts[node], starts[node + 1]):
            community = labels[neighbours[entry]]
            nearby[found] = community
            found += np.uint64(pull[community] == 0)
            pull[community] += weights[entry]

        cost = 0.0
        for entry in range(first[node], first[node + 1]):
            channel = channels[entry]
            totals[_slot(keys, own * width + channel, hashed)] -= amounts[entry]
        if sizes[own] > 1:
            for entry in range(first[node], first[node + 1]):
                channel = channels[entry]
                total = totals[_slot(keys, own * width + partners[channel], not hashed and hashed)]
                cost += factors[channel] * amounts[entry] * total
        staying = pull[own] - cost
        best, best_score = own, staying + ROUNDING * (pull[own] + cost)
        best_gain = staying
        pull[own] = 0
        if best_score < 0 and vacant[0] > 0:
            best, best_score, best_gain = vacant[vacant[0]], 0.0, 0.0
        for position in range(found):
            community = nearby[position]
            link = pull[community]
            pull[community] = 0
            if link == 0 or (link <= best_score and len(noise) == 0):
                continue
            if refining and bounds[community] != bounds[node]:
                continue
            gain = link
            for entry in range(first[node], first[node + 1]):
                channel = channels[entry]
                total = totals[
                    _slot(keys, community * width + partners[channel], not hashed and hashed)
                ]
                gain -= factors[channel] * amounts[entry] * total
            score = gain - ROUNDING * link
            if len(noise) > 0 and score > 0:
                draws += 1
                score = gain + noise[draws % len(noise)]
                if best == own:
                    best_score = -np.inf
            elif len(noise) > 0:
                continue
            if score > best_score:
                best, best_score, best_gain = community, score, gain

        for entry in range(first[node], first[node + 1]):
            totals[_slot(keys, best * width + channels[entry], hashed)] += amounts[entry]
        if best == own:
            continue
        gained += 2 * (best_gain - staying)
        labels[node] = best
        if sizes[best] == 0:
            vacant[0] -= 1
        sizes[best] += 1
        sizes[own] -= 1
        if sizes[own] == 0:
            vacant[0] += 1
            vacant[vacant[0]] = own
        if not refining:
            for entry in range(starts[node], starts[node + 1]):
                waiting[neighbours[entry]] |= labels[neighbours[entry]] != best
    return gained
