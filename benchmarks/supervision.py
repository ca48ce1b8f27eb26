"""What an expert's answers buy in `multiplex_communities`, and how long a question takes.

    python benchmarks/supervision.py [twitter] [curve] [random] [latency] [--seeds 5]

`curve` also draws docs/images/curve.png.

Nodes are relabelled at random for each seed, and k is given. The method sees the truth only through
oracle calls, which are counted, or as the stated number of random labels.
"""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from datasets import TWELVE, TWITTER, Labelled, load
from harness import print_header, print_row, timed

import nx_multicomm as mc

WRONG = 0.1
# Enough known labels for the regression to change to its iterative solver.
KNOWN = 700


def asked(data: Labelled, budget: int, seed: int, kind: str = "label", wrong: float = 0):
    """The result of chosen questions, and the nodes that they were about."""
    calls, rng = [], np.random.default_rng(seed)

    def label_oracle(node):
        calls.append([node])
        if node in data.truth and rng.random() < wrong:
            return (data.truth[node] + int(rng.integers(1, data.k))) % data.k
        return data.truth.get(node)

    def oracle(u, v):
        calls.append([u, v])
        return data.truth[u] == data.truth[v]

    options = {"label_oracle": label_oracle} if kind == "label" else {"oracle": oracle}
    parts = mc.multiplex_communities(data.multiplex, data.k, budget=budget, seed=seed, **options)
    if len(calls) > budget:
        raise RuntimeError(f"{len(calls)} questions exceed the budget of {budget}")
    return parts, {node for call in calls for node in call}


def at_random(data: Labelled, budget: int, seed: int):
    nodes = np.random.default_rng(seed).permutation(data.n)[:budget].tolist()
    known = {node: data.truth[node] for node in nodes if node in data.truth}
    return mc.multiplex_communities(data.multiplex, data.k, known_labels=known, seed=seed), set(
        nodes
    )


def accuracy(data: Labelled, parts: mc.Communities, leaving_out=()) -> float:
    return 100 * mc.accuracy({u: of for u, of in data.truth.items() if u not in leaving_out}, parts)


def scores(ask, name: str, share: float, seeds: range) -> np.ndarray:
    """Mean NMI, accuracy, and accuracy on the nodes not asked about."""
    runs = []
    for seed in seeds:
        data = load(name, seed)
        parts, nodes = ask(data, int(share * data.n), seed)
        runs.append(
            [100 * mc.nmi(data.truth, parts), accuracy(data, parts), accuracy(data, parts, nodes)]
        )
    return np.mean(runs, axis=0)


def twitter(seeds: range) -> None:
    print_header("NMI / accuracy / on unasked nodes", *TWITTER, "Mean NMI")
    for title, ask, share in [
        ("labels for 15%", asked, 0.15),
        ("n/2 pair questions", partial(asked, kind="pair"), 0.5),
    ]:
        rows = [scores(ask, name, share, seeds) for name in TWITTER]
        cells = (" / ".join(f"{value:.2f}" for value in row) for row in rows)
        print_row([title, *cells, f"{np.mean(rows, axis=0)[0]:.2f}"])
    football = " / ".join(f"{value:.2f}" for value in scores(asked, "football", 0.335, seeds))
    print_row(["labels for 83 nodes", football, *["-"] * 5])
    print()


def curve(seeds: range) -> None:
    print_header(
        "Nodes labelled",
        *(
            f"{how}: {what}"
            for how in ("Chosen", "Random")
            for what in ("NMI", "accuracy", "unasked")
        ),
    )
    curves: dict[str, dict[float, float]] = {"chosen": {}, "random": {}}
    for share in 0, 0.025, 0.05, 0.1, 0.15, 0.2:
        means = [
            np.mean([scores(ask, name, share, seeds) for name in TWITTER], axis=0)
            for ask in (asked, at_random)
        ]
        print_row([f"{share:.1%}", *(f"{value:.1f}" for mean in means for value in mean)])
        for points, mean in zip(curves.values(), means, strict=True):
            points[100 * share] = mean[2]
    print()
    draw(curves)


def draw(curves: dict[str, dict[float, float]]) -> None:
    axes = mc.plot.learning_curve(curves)
    axes.set(xlabel="nodes labelled (%)", ylabel="accuracy on unasked nodes (%)")
    axes.figure.savefig(Path(__file__).parents[1] / "docs" / "images" / "curve.png", dpi=80)


def against_random(seeds: range) -> None:
    titles = "Chosen", "Random", "Chosen, on the rest", "Random, on the rest"
    print_header("Errors (%)", *titles, "10% wrong, on the rest", "No answers, on the same")
    rows = []
    for name in TWELVE:
        runs = []
        for seed in seeds:
            data = load(name, seed)
            budget = data.n // 10
            (chosen, first), (random, second) = (
                asked(data, budget, seed),
                at_random(data, budget, seed),
            )
            misled, third = asked(data, budget, seed, wrong=WRONG)
            alone, _ = at_random(data, 0, seed)
            pairs = [(chosen, ()), (random, ()), (chosen, first | second), (random, first | second)]
            pairs += [(misled, third), (alone, third)]
            runs.append([100 - accuracy(data, *pair) for pair in pairs])
        rows.append(np.mean(runs, axis=0))
        print_row([name, *(f"{value:.1f}" for value in rows[-1])])
    rows = np.array(rows)
    print_row(["mean", *(f"{value:.1f}" for value in rows.mean(axis=0))])
    for title, (ours, theirs) in ("all nodes", rows[:, :2].T), ("the rest", rows[:, 2:4].T):
        each = np.mean(ours[theirs > 0] / theirs[theirs > 0])
        print(
            f"\nChosen over random, on {title}: {ours.mean() / theirs.mean():.0%} of the mean "
            f"errors, and {each:.0%} as a mean of the sets' ratios."
        )
    print()


def latency(seeds: range) -> None:
    print_header(
        "Nodes", "Questions", "First question (s)", "Answer to next question: median", "Longest"
    )
    for n in 500, 5_000, 100_000:
        multiplex, truth = mc.planted_multiplex(n, 20, mixing=[0.4, 0.5, 0.6], seed=seeds[0])
        of = truth.community_of
        for kind, count in ("label", 0), ("pair", 0), ("label", min(KNOWN, n // 2)):
            known = {node: of[node] for node in range(count)}
            learner = mc.ActiveLearner(multiplex, 20, kind, known_labels=known, seed=0)
            first, [question] = timed(learner.ask)
            waits = []
            for _ in range(30):
                learner.tell(
                    question,
                    of[question] if kind == "label" else of[question[0]] == of[question[1]],
                )
                seconds, [question] = timed(learner.ask)
                waits.append(seconds)
            if n > 500:  # the smallest size only warms up
                print_row(
                    [
                        f"{n:,}",
                        f"{kind}, {count} known" if count else kind,
                        *(f"{value:.3f}" for value in (first, np.median(waits), max(waits))),
                    ]
                )


if __name__ == "__main__":
    tables = {"twitter": twitter, "curve": curve, "random": against_random, "latency": latency}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=", ".join(tables))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    for chosen in arguments.tables or tables:
        tables[chosen](range(arguments.seeds))
