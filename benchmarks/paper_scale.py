"""Time and peak memory of the paper's five functions: 3 layers of degree 10, k = 20.

python benchmarks/paper_scale.py [--nodes 100 20000 ...] [--functions pmm ...]
"""

from __future__ import annotations

import argparse
import pickle
import tempfile
from pathlib import Path

from harness import in_own_process, print_header, print_row, timed

import nx_multicomm as mc

FUNCTIONS = ["unified_graph", "uninmf", "pmm", "multinmf", "rls_uninmf"]
QUESTIONS = 100


def call(name: str, multiplex: mc.Multiplex, truth: mc.Communities) -> object:
    if name == "unified_graph":
        return mc.unified_graph(multiplex)
    options = {}
    if name == "rls_uninmf":
        budget = min(QUESTIONS, len(multiplex.nodes) // 10)
        options = {"label_oracle": lambda node: truth.labels[node], "budget": budget}
    return getattr(mc, name)(multiplex, len(truth), seed=0, **options)


def measure(name: str, file: Path) -> tuple[float, str]:
    call(name, *mc.planted_multiplex(3_000, 20, seed=0))
    multiplex, truth = pickle.loads(file.read_bytes())
    repeats = 5 if len(multiplex.nodes) < 1_000 else 1
    seconds, result = timed(lambda: call(name, multiplex, truth), repeats)
    return seconds, "" if name == "unified_graph" else f", NMI {100 * mc.nmi(truth, result):.1f}"


def main(sizes: list[int], functions: list[str]) -> None:
    print_header("Nodes", *(f"`{name}`" for name in functions))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "input.pickle"
        for n in sizes:
            file.write_bytes(pickle.dumps(mc.planted_multiplex(n, min(20, n // 25), seed=7)))
            results = (in_own_process(measure, name, file) for name in functions)
            cells = (f"{seconds:.3g} s, {peak:.2f} GiB{nmi}" for (seconds, nmi), peak in results)
            print_row([f"{n:,}", *cells])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--nodes", type=int, nargs="+", default=[100, 20_000, 100_000, 200_000, 10**6]
    )
    parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=FUNCTIONS)
    arguments = parser.parse_args()
    main(arguments.nodes, arguments.functions)
