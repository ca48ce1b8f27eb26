"""A large CSV to a `Multiplex`, beside the time that pandas needs just to read it.

python benchmarks/reading.py [--rows 5000000] [--folder DIR] [--case TEXT]
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_header, print_row, timed

import nx_multicomm as mc

# name: rows per node, layers, id pattern, how the file is saved
CASES = {
    "short ids": (25, 3, "{}", {}),
    "few nodes": (2500, 3, "{}", {}),
    "many nodes, long ids": (5, 3, "user-{:014d}", {}),
    "100 layers": (25, 100, "n{}", {}),
    "semicolons, decimal commas, CRLF, accents": (
        25,
        3,
        "Zoë {}",
        {"sep": ";", "decimal": ",", "lineterminator": "\r\n", "encoding": "utf-8-sig"},
    ),
}


def write_case(path: Path, rows: int, case: str) -> None:
    rows_per_node, layers, pattern, dialect = CASES[case]
    rng = np.random.default_rng(0)
    ids = np.array([pattern.format(i) for i in range(max(rows // rows_per_node, 2))], object)
    names = np.array([f"layer{i}" for i in range(layers)], object)
    table = {
        "source": rng.choice(ids, rows),
        "target": rng.choice(ids, rows),
        "layer": rng.choice(names, rows),
        "weight": rng.uniform(0.1, 10, rows).round(4),
    }
    pd.DataFrame(table).to_csv(path, index=False, **dialect)


def compare(path: Path, case: str, repeats: int) -> None:
    dialect = {k: v for k, v in CASES[case][3].items() if k != "lineterminator"}
    as_text = {"source": str, "target": str, "layer": str}
    theirs, table = timed(
        lambda: pd.read_csv(path, dtype=as_text, keep_default_na=False, **dialect), repeats
    )
    ours, network = timed(lambda: mc.read(path), repeats)
    total = sum(layer.undirected().sum() for layer in network.network.layers) / 2
    assert np.isclose(total, table["weight"].sum()), "the two readers disagree"
    sizes = f"{path.stat().st_size / 1e6:.0f}", f"{len(network.nodes):,}"
    print_row([case, *sizes, f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--folder", type=Path, help="keep the files here for the next run")
    parser.add_argument("--case", default="", help="only the cases whose names hold this text")
    args = parser.parse_args()
    print_header("File", "MB", "Nodes", "pandas (s)", "mc.read (s)", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        for number, case in enumerate(CASES):
            if args.case in case:
                path = Path(args.folder or scratch, f"edges-{args.rows}-{number}.csv")
                if not path.exists():
                    write_case(path, args.rows, case)
                compare(path, case, args.repeats)


if __name__ == "__main__":
    main()
