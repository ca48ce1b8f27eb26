"""Time and peak memory of every public function, through each interface and on many shapes.

    python benchmarks/everything.py [TABLE ...]

A cell holds the time, the process's peak memory, how many times as fast as the baseline that is,
and NMI where there is a truth. The baseline is igraph's Leiden on a ready graph of the summed
layers, plus scikit-learn's neighbour search where there are attributes.
"""

from __future__ import annotations

import argparse
import contextlib
import gc
import inspect
import io
import os
import subprocess
import sys
import tempfile
from functools import cached_property, partial
from pathlib import Path

import igraph as ig
import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp
from harness import in_own_process, peak_since_last_call, print_header, print_row, time_limit, timed
from peers import as_igraph, igraph_leiden, leidenalg_multiplex, plain_layers

import nx_multicomm as mc
from nx_multicomm import cli
from nx_multicomm.api import FUNCTIONS, PARTITIONERS

QUESTIONS = 100
MOST_SECONDS = 15  # for each 100,000 nodes
# A row is a function, or a function with the arguments named after the comma.
ROWS = [
    "multiplex_communities, k",
    "multiplex_communities, k, labels",
    *("rls_uninmf, labels" if name == "rls_uninmf" else name for name in FUNCTIONS),
]
HEADLINE = [
    "unified_graph",
    "uninmf",
    "pmm",
    "multinmf",
    "rls_uninmf, labels",
    "multiplex_leiden",
    "multiplex_communities, k",
    "multiplex_communities",
]
INTERFACES = ["matrices", "NetworkX", "igraph", "command line"]
# Past these sizes the methods are igraph's C code running for minutes, or are refused.
MOST_NODES = {
    "multiplex_girvan_newman": 100,
    "multiplex_walktrap": 100,
    "multiplex_greedy_modularity": 10_000,
}
SHAPES = {
    "large hubs": {"degree_exponent": 1.8},
    "100 layers": {"mixing": [0.4] * 100, "degree": 1},
    "dense layers": {"mixing": [0.5, 0.6], "degree": 200},
    "1,000 communities": {"k": 1000, "mixing": [0.1, 0.2, 0.3]},
    "dense attributes": {"mixing": [0.4], "features": 64},
    "sparse attributes": {"mixing": [0.4], "words": 5000},
}


class Case:
    """One network in the form that each interface takes."""

    def __init__(self, n: int, k: int = 20, **shape) -> None:
        self.multiplex, self.truth = mc.planted_multiplex(
            n, min(k, n // 25) if n <= 100 else k, seed=11, **shape
        )
        self.n, self.labels = n, self.truth.labels
        self.matrices = [layer.adjacency for layer in self.multiplex.network.layers]
        self.views = [view.features for view in self.multiplex.network.views] or None
        self.folder = tempfile.TemporaryDirectory()

    @cached_property
    def graphs(self) -> list[nx.Graph]:
        graphs = [nx.empty_graph(self.n) for _ in self.matrices]
        for graph, matrix in zip(graphs, self.matrices, strict=True):
            graph.add_edges_from(np.column_stack(sp.triu(matrix).nonzero()).tolist())
        return graphs

    @cached_property
    def igraphs(self) -> list[ig.Graph]:
        return list(map(as_igraph, self.matrices))

    @cached_property
    def file(self) -> str:
        ends = (sp.triu(matrix).nonzero() for matrix in self.matrices)
        tables = (
            pd.DataFrame({"source": u, "target": v, "layer": i}) for i, (u, v) in enumerate(ends)
        )
        pd.concat(tables).to_csv(Path(self.folder.name, "edges.csv"), index=False)
        return str(Path(self.folder.name, "edges.csv"))

    @cached_property
    def baseline(self) -> float:
        searching, layers = timed(partial(plain_layers, self.multiplex))
        return searching * bool(self.views) + timed(partial(igraph_leiden(layers), 0))[0]

    def call(self, row: str, interface: str):
        """The call to time, or `None` if the interface does not offer it."""
        name, *given = row.split(", ")
        function, options = FUNCTIONS[name], {}
        parameters = inspect.signature(function).parameters
        if "k" in given or ("k" in parameters and parameters["k"].default is not None):
            options["k"] = len(self.truth)
        if "seed" in parameters:
            options["seed"] = 0
        if "labels" in given:
            options |= {"label_oracle": self.labels.item, "budget": min(QUESTIONS, self.n // 20)}
        if "communities" in parameters:
            options["communities"] = self.truth
        if interface == "command line":
            if name not in PARTITIONERS or "labels" in given:
                return None
            words = ["detect", self.file, "--method", name, "-o", f"{self.file}.out.csv"]
            return partial(run_quietly, words + ["-k", str(options.get("k"))] * ("k" in options))
        if interface == "igraph":
            short = "multiplex" if name == "multiplex_communities" else name
            method = getattr(
                self.igraphs[0], f"community_{short}", getattr(self.igraphs[0], name, None)
            )
            if method is not None:
                return partial(method, layers=self.igraphs[1:], **options)
        layers = getattr(
            self, {"NetworkX": "graphs", "igraph": "igraphs"}.get(interface, "matrices")
        )
        return partial(function, layers, attributes=self.views, **options)

    def measure(self, row: str, interface: str = "matrices") -> tuple[float, float, str] | None:
        """Seconds, peak GiB and NMI."""
        call = None if self.n > MOST_NODES.get(row, self.n) else self.call(row, interface)
        if call is None:
            return None
        gc.collect()
        peak_since_last_call()
        seconds, result = timed(call, 3 if self.n <= 100 and "girvan" not in row else 1)
        peak = peak_since_last_call()
        scored = isinstance(result, mc.Communities) and self.n > 100 and interface == "matrices"
        return seconds, peak, f", NMI {100 * mc.nmi(self.truth, result):.0f}" if scored else ""

    def cell(self, row: str, interface: str = "matrices") -> str:
        try:
            with time_limit(MOST_SECONDS * max(1, self.n // 100_000)):
                measured = self.measure(row, interface)
        except TimeoutError as error:
            return str(error)
        if measured is None:
            return "-"
        seconds, peak, score = measured
        if self.n <= 100:
            return f"{1000 * seconds:.1f} ms, {self.baseline / seconds:.2g}x"
        return f"{seconds:.3g} s, {peak:.1f} GiB, {self.baseline / seconds:.2g}x{score}"


def run_quietly(words: list[str]) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        if cli.main(words):
            raise RuntimeError(f"{words} failed")


def warm_up(rows: list[str]) -> None:
    case = Case(400, 4, words=50, features=4)
    for row in rows:
        case.measure(row)


def column(rows: list[str], interface: str, n: int, shape: dict) -> list[str]:
    warm_up(rows)
    case = Case(n, **shape)
    cells = []
    for row in rows:
        cells.append(case.cell(row, interface))
        print(f"{n:,} nodes, {interface}, {row}: {cells[-1]}", file=sys.stderr)
    return cells


def table(title: str, rows: list[str], columns: dict[str, tuple]) -> None:
    cells = [in_own_process(column, rows, *arguments) for arguments in columns.values()]
    print_header(title, *columns)
    for row, *values in zip(rows, *cells, strict=True):
        print_row([row, *values])
    print()


def interfaces(options: argparse.Namespace) -> None:
    for n in 100, 10_000:
        table(f"{n:,} nodes", options.rows or ROWS, {name: (name, n, {}) for name in INTERFACES})


def shapes(options: argparse.Namespace) -> None:
    rows = options.rows or [row for row in ROWS if row not in MOST_NODES]
    names = options.shapes or SHAPES
    table("10,000 nodes", rows, {name: ("matrices", 10_000, SHAPES[name]) for name in names})


def million(options: argparse.Namespace) -> None:
    rows = options.rows or [row for row in ROWS if row not in MOST_NODES]
    table("1,000,000 nodes", rows, {name: (name, 10**6, {}) for name in options.through})


def sized(rows: list[str], n: int) -> list[tuple[float, float, str] | None]:
    warm_up(rows)
    case = Case(n)
    return [case.measure(row) for row in rows]


def scaling(options: argparse.Namespace) -> None:
    rows, sizes = options.rows or HEADLINE, (20_000, 100_000, 200_000)
    print_header("Function", *(f"{n:,} nodes" for n in sizes), "200,000 over 20,000")
    for row, *runs in zip(rows, *(in_own_process(sized, rows, n) for n in sizes), strict=True):
        cells = (f"{seconds:.3g} s, {peak:.2f} GiB" for seconds, peak, _ in runs)
        print_row([row, *cells, f"{runs[-1][0] / runs[0][0]:.1f}"])
    print()


def leidenalg(options: argparse.Namespace) -> None:
    warm_up(HEADLINE[-2:])
    print_header("Network", "`multiplex_communities`, k", "without k", "leidenalg")
    for n, mixing in (
        (10_000, (0.2, 0.3, 0.4)),
        (10_000, (0.6, 0.7, 0.8)),
        (200_000, (0.2, 0.3, 0.4)),
    ):
        case = Case(n, mixing=mixing)
        theirs, labels = timed(partial(leidenalg_multiplex(case.matrices), 0))
        runs = (case.measure(row) for row in HEADLINE[-2:])
        cells = [f"{seconds:.3g} s, {theirs / seconds:.2g}x{score}" for seconds, _, score in runs]
        score = 100 * mc.nmi(case.truth, dict(enumerate(labels)))
        print_row([f"{n:,} nodes, mixing {mixing}", *cells, f"{theirs:.3g} s, NMI {score:.0f}"])
    print()


def corners(options: argparse.Namespace) -> None:
    """Where `multiplex_communities` searches longest for its size, and where k is largest."""
    columns = {
        "100 nodes, mixing 0.5 and 0.6": ("matrices", 100, {"mixing": [0.5, 0.6]}),
        "100,000 nodes, 5,000 communities": ("matrices", 100_000, {"k": 5000}),
    }
    table("Corners", HEADLINE[-2:], columns)


def start_up(options: argparse.Namespace) -> None:
    adding = (
        "import networkx, igraph, scipy.sparse, time; start = time.perf_counter();"
        "import nx_multicomm; print(time.perf_counter() - start)"
    )
    print_header("Start-up", "Seconds")
    added = min(float(subprocess.check_output([sys.executable, "-c", adding])) for _ in range(3))
    print_row(["`import nx_multicomm`, after NetworkX, igraph and `scipy.sparse`", f"{added:.2f}"])
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "nx_multicomm", "demo"]
        demo = partial(
            subprocess.check_output, command, env=os.environ | {"NUMBA_CACHE_DIR": cache}
        )
        for run in "first run, which compiles", "later runs":
            print_row([f"`nx-multicomm demo`, {run}", f"{timed(demo)[0]:.1f}"])
    print()


if __name__ == "__main__":
    functions = interfaces, shapes, million, scaling, leidenalg, corners, start_up
    tables = {function.__name__.replace("_", "-"): function for function in functions}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=", ".join(tables))
    parser.add_argument("--rows", nargs="+", choices=ROWS, metavar="ROW")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments = parser.parse_args()
    for chosen in arguments.tables or tables:
        tables[chosen](arguments)
