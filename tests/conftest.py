import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real networks, which are not ours to ship."""
    folder = os.environ.get("NX_MULTICOMM_DATA")
    if not folder:
        pytest.skip("set NX_MULTICOMM_DATA to the folder of real networks")
    return Path(folder)
