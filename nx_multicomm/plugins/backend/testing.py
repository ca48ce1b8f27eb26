"""The tests of NetworkX's own that the backend is expected to fail, each with its reason."""

from __future__ import annotations

from typing import Any

EXPECTED_FAILURES: dict[str, str] = {}


def on_start_tests(items: list[Any]) -> None:
    """Called by NetworkX when its tests run with `NETWORKX_TEST_BACKEND=multicomm`."""
    import pytest

    for item in items:
        reason = EXPECTED_FAILURES.get(f"{item.path.name}::{item.name}")
        if reason:
            item.add_marker(pytest.mark.xfail(reason=reason, raises=AssertionError))
