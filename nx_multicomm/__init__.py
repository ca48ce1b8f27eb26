"""Communities in multiplex networks.

Importing this package adds its functions to `networkx.community` and its methods to `igraph.Graph`.
"""

from nx_multicomm.communities import Communities
from nx_multicomm.generators import planted_multiplex
from nx_multicomm.io import read, read_attributes, read_labels, read_snapshots
from nx_multicomm.metrics import accuracy, adjusted_rand, nmi
from nx_multicomm.multiplex import Multiplex
from nx_multicomm.plugins import igraph_methods, networkx_functions
from nx_multicomm.split import split_layers

__all__ = [
    "Communities",
    "Multiplex",
    "accuracy",
    "adjusted_rand",
    "nmi",
    "planted_multiplex",
    "read",
    "read_attributes",
    "read_labels",
    "read_snapshots",
    "split_layers",
]

networkx_functions.attach()
igraph_methods.attach()
