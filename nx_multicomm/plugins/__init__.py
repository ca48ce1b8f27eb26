"""The NetworkX backend and the igraph methods."""

from typing import Any


def add_attribute(owner: Any, name: str, value: Any) -> None:
    """Set an attribute, but never over one that is somebody else's."""
    present = getattr(owner, name, value)
    if getattr(present, "__module__", "").startswith("nx_multicomm."):
        setattr(owner, name, value)
