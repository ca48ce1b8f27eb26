"""The one criterion that ranks candidates, and the levels that hold up."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from nx_multicomm.arrays.agreement import adjusted_rand, nmi
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.candidate import Candidate
from nx_multicomm.methods.blockmodel.description import view_compression


def best(
    candidates: Sequence[Candidate], reliability: float, views_lead: bool, k: int | None
) -> Candidate:
    """The candidate most like the others, which count by a high power of their scores.

    Scores are noisy, so where several scales are close this is safer than taking the highest.
    With k there is but one scale. Of partitions that all repeat exactly, the finest says most.
    """
    # Nearest neighbours are modular along any cut, so where they lead much less will do.
    share = constants.LEAST_IN_VIEWS if views_lead else constants.LEAST_MODULARITY
    highest = max(one.modularity for one in candidates)
    candidates = [one for one in candidates if one.modularity >= min(highest, share * highest)]
    votes = _votes(candidates, reliability, views_lead, constants.VOTE_POWER ** (2 if k else 1))

    def support(one: Candidate) -> tuple[float, float]:
        likeness = sum(vote * nmi(one.labels, other.labels) for other, vote in votes.items())
        return round(likeness, 9), one.stability

    winner = max(votes, key=support)
    exact = [one for one in candidates if one.stability > constants.EXACT]
    return max([winner, *exact], key=lambda one: one.labels.max()) if winner in exact else winner


def _votes(
    candidates: list[Candidate], reliability: float, views_lead: bool, power: int
) -> dict[Candidate, float]:
    """The score L (C exp(-INSTABILITY (1 - S)^2))^r to the `power`, unless that is negligible.

    L is the links' likelihood, C the views' compression, S the stability and r the `reliability`.
    Further samples go only to the candidates that come close, and only while they differ.
    """
    merits = np.log([max(one.likelihood, constants.NEGLIGIBLE) for one in candidates])
    if views_lead and (profiles := candidates[0].graph.profiles) is not None:
        compressions = [view_compression(profiles, one.labels) for one in candidates]
        merits += reliability * np.log(np.maximum(compressions, constants.SLIGHT))
    while True:
        shortfalls = 1 - np.array([one.stability for one in candidates])
        scores = merits - reliability * constants.INSTABILITY * shortfalls**2
        votes = dict(zip(candidates, np.exp(power * (scores - scores.max())), strict=True))
        votes = {one: vote for one, vote in votes.items() if vote > constants.NEGLIGIBLE}
        close = [one for one, vote in votes.items() if vote > constants.SLIGHT]
        leader = candidates[scores.argmax()]
        agreed = all(nmi(one.labels, leader.labels) > constants.EXACT for one in close)
        if agreed or not sum(one.repeat(2 * len(one.repeats)) for one in close):
            return votes


def other_levels(candidates: Sequence[Candidate], chosen: Candidate) -> list[Candidate]:
    """The candidates where stability peaks, unless they repeat `chosen` or a more stable one."""
    candidates = [one for one in candidates if one.labels.any()]
    stabilities = [0.0, *(one.stability for one in candidates), 0.0]
    peaks = [
        one
        for place, one in enumerate(candidates)
        if one.stability >= max(constants.CLEAR, *stabilities[place : place + 3])
    ]
    levels = [chosen]
    for one in sorted(peaks, key=lambda one: -one.stability):
        if all(adjusted_rand(one.labels, level.labels) < constants.SAME for level in levels):
            levels.append(one)
    return levels[1:]
