"""The manual's examples run, and its reference lists everything."""

import re
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

import nx_multicomm as mc

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): examples
    for page in sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
    if (examples := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}


# A Dask cluster leaves sockets to the garbage collector.
@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    exec(compile("\n".join(PAGES[page]), page, "exec"), {})
    plt.close("all")


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"^::: \S+\.(\w+)$", (ROOT / "docs" / "api.md").read_text(), re.M)
    assert set(listed) == {*mc.__all__, *mc.plot.__all__}
