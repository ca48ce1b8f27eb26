"""NMI and time of our methods and of other libraries' on labelled networks.

    python benchmarks/accuracy.py
        [twelve] [eleven] [others] [planted] [confidence] [constants] [speed]

Nodes are relabelled at random for each seed. Times are totals over the sets, for one seed.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
import scipy.sparse as sp
from datasets import ELEVEN, LABELLED, OTHERS, TWELVE, Labelled, load, numbered
from harness import print_header, print_row, timed
from peers import PEERS, plain_layers
from scipy.optimize import linear_sum_assignment

import nx_multicomm as mc
from nx_multicomm.api import PARTITIONERS
from nx_multicomm.methods.blockmodel import constants
from nx_multicomm.methods.blockmodel.refinement import belief_propagation
from nx_multicomm.methods.blockmodel.sources import Sources
from nx_multicomm.methods.blockmodel.weights import worth

# "(k)" marks a method that is told the number of communities.
OURS = [
    "multiplex_communities (k)",
    "multiplex_communities",
    "multiplex_leiden",
    "multiplex_louvain",
    "multiplex_label_propagation",
    "multiplex_leading_eigenvector",
    "multiplex_fiedler",
    "multiplex_greedy_modularity",
    "multiplex_walktrap",
    "multiplex_girvan_newman",
    "uninmf (k)",
    "pmm (k)",
    "multinmf (k)",
]
# Past this many links in the layers a method takes minutes, and it is left out.
MOST_LINKS = {
    "multiplex_girvan_newman": 2_000,
    "multiplex_walktrap": 10**6,
    "multiplex_greedy_modularity": 10**6,
    "Infomap multilayer": 10**6,
    "uunet glouvain": 100_000,
}
# Past this many, other libraries are run with one seed.
MANY_LINKS = 10**6
PLANTED = {
    "4 noise layers": {"mixing": [0.5, 0.55], "noise_layers": 4},
    "easy": {"mixing": [0.2, 0.3, 0.4]},
    "weak": {"mixing": [0.6, 0.7, 0.8]},
    "one layer": {"mixing": [0.5]},
    "30% absent": {"mixing": [0.4, 0.4, 0.4], "absent": 0.3},
    "k = 2": {"k": 2, "mixing": [0.25, 0.3]},
    "k = 4": {"k": 4, "mixing": [0.45, 0.5]},
    "k = 20": {"k": 20, "mixing": [0.66, 0.72, 0.8]},
    "k = 30": {"k": 30, "mixing": [0.68, 0.74, 0.8]},
    "pure noise": {"mixing": [], "noise_layers": 3},
}
# The last value of each takes the constant's effect away.
TRIED = {
    "INSTABILITY": (9, 18, 36, 0),
    "VOTE_POWER": (2, 4, 8, 1000),
    "LEAST_MODULARITY": (0.85, 0),
    "LEAST_IN_VIEWS": (0.5, 0.85),
    "MOST_EVIDENCE": (8, 15, 10**6),
}


def run(method: str, data: Labelled, seed: int, layers: list) -> tuple[float, float]:
    """NMI and seconds, or NaN where the method is left out."""
    links = sum(layer.nnz for layer in layers)
    if links > MOST_LINKS.get(method, links) or (method in PEERS and seed and links > MANY_LINKS):
        return np.nan, np.nan
    if method in PEERS:
        seconds, labels = timed(partial(PEERS[method](layers, data.k), seed))
        return 100 * mc.nmi(data.truth, dict(enumerate(labels))), seconds
    function = PARTITIONERS[method.removesuffix(" (k)")]
    options = {"k": data.k} if method.endswith("(k)") else {}
    if "seed" in function.__kwdefaults__:
        options["seed"] = seed
    seconds, parts = timed(partial(function, data.multiplex, **options))
    return 100 * mc.nmi(data.truth, parts), seconds


def compare(methods: list[str], cases: dict[str, list[Labelled]]) -> None:
    for method in methods:
        run(
            method,
            data := planted({"n": 60, "k": 2, "words": 20}, 0),
            0,
            plain_layers(data.multiplex)[:1],
        )
    layers = {name: [plain_layers(data.multiplex) for data in each] for name, each in cases.items()}
    print_header("Method", *cases, "Mean", "Seconds")
    for method in methods:
        means = []
        for name, each in cases.items():
            runs = np.array(
                [run(method, data, seed, layers[name][seed]) for seed, data in enumerate(each)]
            )
            means.append(runs[0] if np.isnan(runs[-1, 0]) else runs.mean(axis=0))
        scores, seconds = np.transpose(means)
        cells = (f"{value:.1f}".replace("nan", "-") for value in [*scores, scores.mean()])
        print_row([method, *cells, f"{np.nansum(seconds):.3g}"])
    print()


def real(names: tuple[str, ...], options: argparse.Namespace) -> None:
    cases = {name: [load(name, seed) for seed in range(options.seeds)] for name in names}
    compare(options.methods or [*OURS, *PEERS], cases)


def planted(shape: dict, seed: int) -> Labelled:
    multiplex, truth = mc.planted_multiplex(**{"n": 3000, "k": 10} | shape, seed=seed)
    return Labelled(multiplex, truth.community_of)


def refined_truth(data: Labelled) -> float:
    """The NMI that the model's refinement keeps when it starts from the truth."""
    network, rows = data.multiplex.network.core()
    sources = Sources.of(network, np.random.default_rng(0))
    truth = np.array([data.truth[row] for row in rows], np.int32)
    weights = worth(sources, sources.summed(sources.signs * 1.0), {None: truth})
    labels = belief_propagation(sources.summed(weights), truth).labels
    found = {row: -1 - row for row in data.truth} | dict(
        zip(rows.tolist(), labels.tolist(), strict=True)
    )
    return 100 * mc.nmi(data.truth, found)


def planted_tables(options: argparse.Namespace) -> None:
    cases = {
        name: [planted(shape, seed) for seed in range(options.seeds)]
        for name, shape in PLANTED.items()
    }
    print_header(
        "Network",
        "NMI",
        "Refined from the truth",
        "Communities",
        "Weight on noise",
        "Right, of those near 0.9",
    )
    for name, each in cases.items():
        figures, right = [], []
        for seed, data in enumerate(each):
            parts = mc.multiplex_communities(data.multiplex, seed=seed)
            noise = sum(weight for layer, weight in parts.layer_weights.items() if "noise" in layer)
            figures.append(
                [100 * mc.nmi(data.truth, parts), refined_truth(data), len(parts), 100 * noise]
            )
            truth = np.array([data.truth[node] for node in parts.nodes])
            meant = np.array(
                [np.bincount(truth[parts.labels == c]).argmax() for c in range(len(parts))]
            )
            right += (meant[parts.labels] == truth)[abs(parts.confidence - 0.9) <= 0.05].tolist()
        calibration = f"{np.mean(right):.1%} of {len(right)}" if right else "-"
        print_row([name, *(f"{value:.1f}" for value in np.mean(figures, axis=0)), calibration])
    print()
    if options.methods:
        del cases["pure noise"]
        compare(options.methods, cases)


def without_a_tenth(data: Labelled, rng: np.random.Generator) -> mc.Multiplex:
    def thinned(layer):
        links = layer.adjacency.copy() if layer.directed else sp.triu(layer.adjacency, 1, "csr")
        links.data *= rng.random(links.nnz) > 0.1
        links.eliminate_zeros()
        return replace(layer, adjacency=sp.csr_array(links if layer.directed else links + links.T))

    network = data.multiplex.network
    return numbered(replace(network, layers=tuple(map(thinned, network.layers))))


def confidence(options: argparse.Namespace) -> None:
    """The share of nodes that keep their community, matched one to one, when links are dropped."""
    confidences, kept = [], []
    for name in LABELLED:
        for seed in range(options.seeds):
            data = load(name, seed)
            if (
                not 0
                < sum(layer.adjacency.nnz for layer in data.multiplex.network.layers)
                < MANY_LINKS
            ):
                break
            parts = mc.multiplex_communities(data.multiplex, seed=seed)
            fewer = without_a_tenth(data, np.random.default_rng(seed))
            again = mc.multiplex_communities(fewer, seed=seed + 1).labels
            table = sp.coo_array((np.ones(data.n), (parts.labels, again))).toarray()
            ours, theirs = linear_sum_assignment(table, maximize=True)
            match = np.full(len(parts), -1)
            match[ours] = theirs
            confidences.append(parts.confidence)
            kept.append(match[parts.labels] == again)
    confidences, kept = np.concatenate(confidences), np.concatenate(kept)
    print_header("Confidence", "Nodes", "Keep their community")
    for low, high in (0, 0.65), (0.65, 0.85), (0.85, 0.95), (0.95, 1):
        near = (confidences > low) & (confidences <= high)
        print_row([f"{low} to {high}", str(near.sum()), f"{kept[near].mean():.0%}"])


def chosen_elsewhere(options: argparse.Namespace) -> None:
    """Choose each constant on one half of the sets, and score it on the other."""
    print_header("Constant", "Values tried", "Mean NMI with each", "Chosen on the other half")
    cases = [load(name, 0) for name in LABELLED]
    first = np.arange(len(cases)) < len(TWELVE)
    for constant, values in TRIED.items():
        default, scores = getattr(constants, constant), []
        for value in values:
            setattr(constants, constant, value)
            scores.append([run(OURS[1], data, 0, [])[0] for data in cases])
        setattr(constants, constant, default)
        scores = np.array(scores)
        held_out = [
            scores[scores[:, ~half].mean(axis=1).argmax(), half] for half in (first, ~first)
        ]
        means = ", ".join(f"{mean:.1f}" for mean in scores.mean(axis=1))
        honest = np.concatenate(held_out).mean()
        print_row([f"`{constant}`", ", ".join(map(str, values)), means, f"{honest:.1f}"])


def speed(options: argparse.Namespace) -> None:
    mc.multiplex_leiden(warm := planted({"n": 40_000}, 0).multiplex)
    mc.multiplex_communities(warm)
    mc.multiplex_communities(planted({"n": 200, "mixing": [0.7, 0.7]}, 0).multiplex)
    print_header("Nodes", "k", "Mixing", "Found", "NMI", "Seconds", "Times `multiplex_leiden`")
    easy, weak = [0.2, 0.3, 0.4], [0.55, 0.6, 0.65]
    shapes = (
        (100, 4, easy),
        (100, 4, weak),
        (10**5, 5000, easy),
        (300_000, 50, easy),
        (10**6, 100, easy),
    )
    for n, k, mixing in shapes:
        multiplex, truth = mc.planted_multiplex(n, k, mixing=mixing, seed=0)
        leiden, _ = timed(partial(mc.multiplex_leiden, multiplex, seed=0))
        seconds, parts = timed(partial(mc.multiplex_communities, multiplex, seed=0))
        figures = f"{100 * mc.nmi(truth, parts):.1f}", f"{seconds:.3g}", f"{seconds / leiden:.1f}"
        print_row([f"{n:,}", str(k), f"{mixing[0]} to {mixing[-1]}", str(len(parts)), *figures])


if __name__ == "__main__":
    tables = {
        "twelve": partial(real, TWELVE),
        "eleven": partial(real, ELEVEN),
        "others": partial(real, OTHERS),
        "planted": planted_tables,
        "confidence": confidence,
        "constants": chosen_elsewhere,
        "speed": speed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=", ".join(tables))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", nargs="+", choices=[*OURS, *PEERS], metavar="METHOD")
    arguments = parser.parse_args()
    for chosen in arguments.tables or tables:
        tables[chosen](arguments)
