"""Which calls the backend can take, and which it takes unasked. A string is a reason not to."""

from __future__ import annotations

import inspect
import math
from collections.abc import Hashable
from functools import cache
from itertools import accumulate
from numbers import Real
from typing import Any

import networkx as nx

# With fewer edges, NetworkX can finish before the graph is read. Its quick functions need more.
FEWEST_EDGES = 300
FEWEST_EDGES_IF_QUICK = 2000
SLOW_IN_NETWORKX = ("louvain", "leiden", "edge_betweenness", "girvan_newman")


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    given = _arguments(name, args, kwargs)
    graph, resolution = given["G"], given.get("resolution", 1)
    if not isinstance(graph, nx.Graph):
        return "G is not a NetworkX graph"
    if callable(given.get("weight")) or not isinstance(given.get("weight"), Hashable):
        return "weight is not the name of an edge attribute"
    if not isinstance(resolution, Real) or not math.isfinite(resolution):
        return "resolution is not a finite number"
    if resolution < 0 and name != "modularity":
        return "resolution is negative"
    if name == "greedy_modularity_communities" and (graph.is_directed() or resolution == 0):
        return "igraph's greedy merging needs an undirected graph and a positive resolution"
    if name == "girvan_newman" and given["most_valuable_edge"] is not None:
        return "most_valuable_edge is a function of a NetworkX graph"
    return True


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    given = _arguments(name, args, kwargs)
    graph = given["G"]
    if name == "greedy_modularity_communities":
        return "ties would be broken differently, which can change the answer"
    if name in ("fiedler_vector", "spectral_bisection") and given["method"] == "lobpcg":
        return "NetworkX's lobpcg gives the vector a fixed sign, and ours could differ"
    if not _has_edges(graph, fewest_edges(name)):
        return "the graph is too small to repay converting it"
    return True


def fewest_edges(name: str) -> int:
    return FEWEST_EDGES if name.startswith(SLOW_IN_NETWORKX) else FEWEST_EDGES_IF_QUICK


def _has_edges(graph: nx.Graph, count: int) -> bool:
    entries = count if graph.is_directed() else 2 * count
    return any(total >= entries for total in accumulate(map(len, graph._adj.values())))


def _arguments(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    defaults = _defaults(name)
    return defaults | dict(zip(defaults, args, strict=False)) | kwargs


@cache
def _defaults(name: str) -> dict[str, Any]:
    function = getattr(nx.community, name, None) or getattr(nx, name)
    return {key: value.default for key, value in inspect.signature(function).parameters.items()}
