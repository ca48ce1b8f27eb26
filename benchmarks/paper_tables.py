"""The paper's Tables 2 and 3 and its Figure 2, beside its own figures.

python benchmarks/paper_tables.py [--seeds 5]
"""

from __future__ import annotations

import argparse

import numpy as np
from datasets import TWITTER, load
from harness import print_header, print_row

import nx_multicomm as mc

SUPERVISED_SHARE = 0.3346
# In the order of TWITTER.
PAPER_NMI = {
    "uninmf": (47.15, 44.89, 33.09, 37.98, 43.74),
    "pmm": (56.21, 65.08, 23.73, 40.17, 37.61),
    "multinmf": (62.71, 74.52, 43.08, 56.52, 57.82),
    "rls_uninmf": (100, 96.06, 88.52, 97.01, 88.36),
}
PAPER_ACCURACY = {
    "uninmf": (42.63, 33.27, 59.00, 56.30, 46.60),
    "pmm": (4.88, 4.98, 14.53, 19.60, 7.39),
    "multinmf": (58.31, 66.03, 59.95, 66.15, 57.19),
    "rls_uninmf": (100, 94.83, 82.76, 97.37, 77.52),
}
# Football. At 30% the figure's caption repeats a number; this is the one in the text.
PAPER_CURVE = {
    0: (47.15, 42.63),
    0.1: (89.28, 88.31),
    0.2: (94.76, 95.16),
    0.3: (98.60, 98.79),
    SUPERVISED_SHARE: (100, 100),
    0.36: (100, 100),
}


def scores(method: str, name: str, seed: int, share: float = SUPERVISED_SHARE) -> list[float]:
    """NMI, accuracy, and accuracy on the nodes that the oracle was not asked about."""
    data, asked, options = load(name, seed), [], {}
    if method == "rls_uninmf":

        def oracle(node: int) -> int:
            asked.append(node)
            return data.truth[node]

        options = {"label_oracle": oracle, "budget": round(share * data.n)}
    parts = getattr(mc, method)(data.multiplex, data.k, seed=seed, **options)
    if len(asked) > options.get("budget", 0):
        raise RuntimeError(f"{len(asked)} questions exceed the budget")
    unasked = data.truth.keys() - asked
    rest = ({node: labels[node] for node in unasked} for labels in (data.truth, parts.community_of))
    return [mc.nmi(data.truth, parts), mc.accuracy(data.truth, parts), mc.accuracy(*rest)]


def mean_scores(method: str, name: str, seeds: int, share: float = SUPERVISED_SHARE) -> np.ndarray:
    return 100 * np.mean([scores(method, name, seed, share) for seed in range(seeds)], axis=0)


def beside(ours: float, theirs: float) -> str:
    return f"{ours:.2f} ({theirs:.2f})"


def main(seeds: int) -> None:
    results = {
        method: np.array([mean_scores(method, name, seeds) for name in TWITTER])
        for method in PAPER_NMI
    }
    for column, (title, paper) in enumerate([("NMI", PAPER_NMI), ("Accuracy", PAPER_ACCURACY)]):
        print_header(f"{title} (paper)", *TWITTER, "mean")
        for method, theirs in paper.items():
            ours = results[method][:, column]
            cells = map(beside, [*ours, ours.mean()], [*theirs, np.mean(theirs)])
            print_row([f"`{method}`", *cells])
        if paper is PAPER_ACCURACY:
            ours = results["rls_uninmf"][:, 2]
            print_row(["`rls_uninmf`, unasked nodes", *(f"{x:.2f}" for x in [*ours, ours.mean()])])
        print()
    print_header("Football, nodes asked", "NMI (paper)", "Accuracy (paper)", "Unasked accuracy")
    for share, theirs in PAPER_CURVE.items():
        *ours, unasked = mean_scores("rls_uninmf", "football", seeds, share)
        print_row([f"{100 * share:.4g}%", *map(beside, ours, theirs), f"{unasked:.2f}"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    main(parser.parse_args().seeds)
