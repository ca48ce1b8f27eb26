"""Our functions as attributes of `networkx.community`."""

from __future__ import annotations

import networkx as nx

from nx_multicomm.api import FUNCTIONS
from nx_multicomm.plugins import add_attribute


def attach() -> None:
    for name, function in FUNCTIONS.items():
        add_attribute(nx.community, name, function)
