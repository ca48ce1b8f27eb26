"""What every partitioning function does before and after its method."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nx_multicomm.api.arguments import as_generator, check_backend, check_k, source_weights
from nx_multicomm.communities import Communities
from nx_multicomm.methods.relabel import widened, with_k
from nx_multicomm.multiplex import Multiplex
from nx_multicomm.network import Array, Fit, Network

Method = Callable[[Network, Any, np.random.Generator], Fit]


@dataclass(frozen=True, eq=False)
class Prepared:
    """A call's input, checked.

    `network` has every node of `multiplex`, and the weighted layers and views that hold any data.
    `weights` has all of them.
    """

    multiplex: Multiplex
    network: Network
    weights: dict[Hashable, float]

    def core(self) -> tuple[Network, Array]:
        """The network on the nodes that have data, and their rows."""
        return self.network.core()

    def result(self, fit: Fit, undecided: Array | None, **details: Any) -> Communities:
        weights = self.weights
        if fit.weights is not None and not self.network.weighted:
            weights = {name: float(fit.weights.get(name, 0)) for name in weights}
        return Communities(
            self.multiplex.index,
            fit.labels,
            membership=fit.membership,
            undecided=undecided,
            layer_weights=weights,
            **details,
        )


def prepare(
    layers: Any,
    *,
    attributes: Any = None,
    nodes: Any = None,
    weight: Hashable | None = "weight",
    layer_weights: Any = None,
    backend: str | None = None,
) -> Prepared:
    check_backend(backend)
    multiplex = Multiplex(layers, attributes, nodes, weight)
    whole = multiplex.network
    if not whole.sources and not whole.n:
        raise ValueError("there are no layers and no attributes")
    weights = source_weights(whole, layer_weights)
    network = replace(whole.with_weights(weights), weighted=layer_weights is not None)
    return Prepared(multiplex, network, weights)


def partition(
    method: Method,
    layers: Any,
    k: int | None = None,
    *,
    seed: Any = None,
    needs_k: bool = False,
    **inputs: Any,
) -> Communities:
    """Run `method` on the nodes that have data, and return exactly k communities if k is given."""
    prepared = prepare(layers, **inputs)
    n = prepared.network.n
    if k is not None or needs_k:
        k = check_k(k, n)
    rng = as_generator(seed)
    core, rows = prepared.core()
    core_k = None if k is None else min(k, core.n)
    fit = method(core, core_k, rng) if core.n else Fit(np.zeros(0, dtype=np.int64))
    return prepared.result(*widened(with_k(core, fit, core_k), rows, n, k))
