"""RLS+UniNMF: the factorisation of the unified graph, steered by answers.

Each factor column belongs to one community, and a community may own several. So a community that
the factorisation split is repaired by giving it both columns, and one that it missed by adding one.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from ..linalg.dense import gram, map_rows, repeatable_blas
from ..linalg.products import Operator
from ..network import Array, Fit, Network
from ..supervision.columns import group_columns
from ..supervision.model import Belief, Constraints
from .link_edits import edited_rows
from .nmf import column_sums, factorise, improve
from .uninmf import memberships, require_factor_memory, unified_links

COLUMNS_PER_COMMUNITY = 2
REPAIR_STEPS = 10
# While no column changes hands, all nodes are refitted once for this share of them answered.
REFIT_SHARE = 1 / 2_000
EXPLORE = 1
CHECKS = 1


@dataclass(frozen=True, eq=False)
class Factors:
    """`owner` is each column's community. `answered` counts the nodes known at the last refit."""

    left: Array
    right: Array
    owner: Array
    answered: int = 0


@dataclass(frozen=True, eq=False)
class Verified:
    """The answered nodes, their communities, and their rows of the edited unified graph."""

    nodes: Array
    communities: Array
    links: sp.csr_array

    def correct(self, shares: Array) -> None:
        shares[self.nodes] = 0
        shares[self.nodes, self.communities] = 1


class RobustLinkSelection:
    """The model for the ask-and-refit loop."""

    @repeatable_blas()
    def __init__(self, network: Network, k: int, rng: np.random.Generator) -> None:
        require_factor_memory(network.n, COLUMNS_PER_COMMUNITY * k)
        self._k = k
        self._links = unified_links(network)
        self._operator = Operator(self._links)
        self._start = Factors(*factorise(self._operator, k, rng), np.arange(k))

    @repeatable_blas()
    def refit(self, constraints: Constraints, last: Belief | None) -> Belief:
        if last is None:
            nobody = np.zeros(0, dtype=np.intp)
            last = self._belief(self._start, Verified(nobody, nobody, self._links[:0]))
        if not constraints.count:
            return last
        nodes, shares = constraints.answered, last.fit.membership
        links = edited_rows(self._links, constraints, last.typicality)
        scores = constraints.totals(shares) + _group_evidence(constraints, links, shares)
        # A group that fits nowhere takes a community with no column before any other.
        scores += 1e-3 * (np.bincount(last.state.owner, minlength=shares.shape[1]) == 0)
        communities = group_columns(constraints, scores)[constraints.group[nodes]]
        verified = Verified(nodes, communities, links)

        factors = self._repaired(last.state, verified)
        if factors is not last.state:
            return self._belief(self._improved(factors, verified, REPAIR_STEPS), verified)
        fresh = len(nodes) - factors.answered
        if len(shares) * REFIT_SHARE > max(fresh, 1) and communities.max() < shares.shape[1]:
            return self._nudged(last, verified)
        steps = int(np.clip(fresh, 1, REPAIR_STEPS))
        return self._belief(self._improved(factors, verified, steps), verified)

    def _repaired(self, factors: Factors, verified: Verified) -> Factors:
        """Give each column to the community of most of its verified nodes, and each a column."""
        n, columns = factors.right.shape
        count = max(self._k, verified.communities.max() + 1, factors.owner.max() + 1)
        evidence = (verified.links @ factors.right) * column_sums(factors.left)
        favourite = evidence.argmax(axis=1)
        votes = np.zeros((columns, count))
        clarity = evidence.max(axis=1) / (evidence.sum(axis=1) + 1e-20)
        np.add.at(votes, (favourite, verified.communities), clarity)
        owner = factors.owner.copy()
        spare = COLUMNS_PER_COMMUNITY * self._k - columns
        for column in np.flatnonzero(votes.max(axis=1) > votes[np.arange(columns), owner] + MARGIN):
            needed = owner[column] in verified.communities and (owner == owner[column]).sum() == 1
            if spare > 0 or not needed:
                owner[column] = votes[column].argmax()
                spare -= needed

        seeds = {}
        for community in np.flatnonzero(np.bincount(owner, minlength=count) == 0):
            members = verified.nodes[verified.communities == community]
            if len(members):
                seeds[community] = members
            elif EXPLORE and spare > 0 and not seeds and len(verified.nodes) < n:
                seeds[community], spare = self._least_explained(factors, verified), spare - 1
        if not seeds and (owner == factors.owner).all():
            return factors
        added = np.zeros((n, len(seeds)), np.float32)
        for column, members in enumerate(seeds.values()):
            added[members, column] = 1
        left, right = np.hstack([factors.left, 0 * added]), np.hstack([factors.right, added])
        return Factors(left, right, np.array([*owner, *seeds]))

    def _least_explained(self, factors: Factors, verified: Verified) -> Array:
        """The unverified node round which the factors account for the least of the links."""
        explained = factors.left @ column_sums(factors.right)
        missing = self._operator @ (self._links.sum(axis=1) - explained)
        missing[verified.nodes] = -np.inf
        return np.array([missing.argmax()])

    def _improved(self, factors: Factors, verified: Verified, steps: int) -> Factors:
        """HALS on the edited graph, with verified nodes kept out of other communities' columns."""
        left, right = factors.left.copy(), factors.right.copy()
        allowed = factors.owner == verified.communities[:, None]
        other_gram = gram(right)
        for factor, other in [(left, right), (right, left)] * steps:
            targets = self._operator @ other
            targets[verified.nodes] = np.where(allowed, verified.links @ other, -1e6)
            other_gram, _ = improve(factor, targets, other_gram)
        return Factors(left, right, factors.owner, len(verified.nodes))

    def _belief(self, factors: Factors, verified: Verified) -> Belief:
        owners = np.eye(max(self._k, factors.owner.max() + 1))[factors.owner]
        shares = memberships(self._operator, factors.left, factors.right, owners, verified.correct)
        parts = map_rows(lambda rows: _certainty(shares[rows]), *shares.shape)
        labels, margins, entropies = map(np.concatenate, zip(*parts, strict=True))
        doubt, typicality = -margins, -entropies
        hubs = _best_of_each(labels, typicality, shares.shape[1])
        # A hub's label settles a whole community, so hubs come before the boundary.
        unasked = np.bincount(verified.communities, minlength=len(hubs)) == 0
        doubt[hubs[unasked & (hubs >= 0)]] = 1
        if len(verified.nodes):
            _occupy_empty(labels, shares, hubs < 0, margins, verified.nodes)
        return Belief(
            Fit(labels, shares),
            doubt,
            typicality,
            _checks(labels, shares, typicality, verified) if CHECKS else (),
            factors,
        )

    def _nudged(self, last: Belief, verified: Verified) -> Belief:
        """Pass new answers on to their neighbours alone: on a large graph little else moves."""
        shares, labels = last.fit.membership.copy(), last.fit.labels.copy()
        doubt, typicality = last.doubt.copy(), last.typicality.copy()
        for row in np.flatnonzero(shares[verified.nodes, verified.communities] < 1):
            around = slice(verified.links.indptr[row], verified.links.indptr[row + 1])
            near, pull = verified.links.indices[around], verified.links.data[around]
            pull = np.minimum(pull, 1)
            shares[near] *= 1 - pull[:, None]
            shares[near, verified.communities[row]] += pull
            labels[near], margins, entropies = _certainty(shares[near])
            doubt[near], typicality[near] = -margins, -entropies
        verified.correct(shares)
        labels[verified.nodes] = verified.communities
        return replace(last, fit=Fit(labels, shares), doubt=doubt, typicality=typicality)


MARGIN = 0.25


def _group_evidence(constraints: Constraints, links: sp.csr_array, shares: Array) -> Array:
    evidence = np.zeros((constraints.count, shares.shape[1]))
    np.add.at(evidence, constraints.group[constraints.answered], links @ shares)
    return evidence


def _certainty(shares: Array) -> tuple[Array, Array, Array]:
    """Each row's community, its lead over the runner-up, and its entropy."""
    rows, labels = np.arange(len(shares)), shares.argmax(axis=1)
    rest = shares.copy()
    rest[rows, labels] = 0
    margins = shares[rows, labels] - rest[rows, rest.argmax(axis=1)]
    return labels, margins, -np.einsum("ij,ij->i", shares, np.log(shares + np.float32(1e-30)))


def _best_of_each(labels: Array, merit: Array, count: int) -> Array:
    """The node of highest merit in each community, or -1 where there is none."""
    highest = np.full(count, -np.inf, merit.dtype)
    np.maximum.at(highest, labels, merit)
    nodes = np.flatnonzero(merit == highest[labels])
    best = np.full(count, -1)
    best[labels[nodes]] = nodes
    return best


def _occupy_empty(labels: Array, shares: Array, empty: Array, margins: Array, known: Array) -> None:
    """Put one doubtful node in each empty community: splitting another would undo the answers."""
    if empty.any():
        order = np.argsort(margins)
        movers = order[~np.isin(order, known)][: empty.sum()]
        for node, community in zip(movers, np.flatnonzero(empty), strict=False):
            swapped = [labels[node], community]
            shares[node, swapped] = shares[node, swapped[::-1]]
            labels[node] = community


def _checks(
    labels: Array, shares: Array, typicality: Array, verified: Verified
) -> list[tuple[int, int]]:
    """Pair each community's hub with that of the community it overlaps most: they may be one."""
    merit = typicality.copy()
    merit[verified.nodes] = 1
    hubs = _best_of_each(labels, merit, shares.shape[1])
    overlap = gram(shares)
    sizes = np.sqrt(overlap.diagonal()) + 1e-20
    overlap /= np.outer(sizes, sizes)
    overlap[hubs < 0] = overlap[:, hubs < 0] = 0
    np.fill_diagonal(overlap, 0)
    closest, amounts = overlap.argmax(axis=1), overlap.max(axis=1)
    return [(int(hubs[c]), int(hubs[closest[c]])) for c in np.argsort(-amounts) if amounts[c] > 0]
