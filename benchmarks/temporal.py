"""temporal_communities beside leidenalg and beside each snapshot alone.

    python benchmarks/temporal.py [speed | memory] [SHAPE ...] [--seeds N]

At each step 5% of the nodes move. Both libraries get the same igraph graphs and maximise the
same function. Times are medians over the seeds, and NMI is the mean over seeds and snapshots.
"""

from __future__ import annotations

import argparse

import numpy as np
from harness import in_own_process, peak_since_last_call, print_header, print_row, timed
from peers import as_igraph
from shapes import drifting

import nx_multicomm as mc

# Nodes, snapshots, communities, degree, mixing.
SHAPES = {
    "clear": (1000, 10, 8, 10, 0.3),
    "weak": (1000, 10, 8, 10, 0.55),
    "long": (300, 30, 4, 8, 0.4),
    "wide": (4000, 5, 40, 12, 0.5),
}


def mean_nmi(truths, found):
    pairs = zip(truths, found, strict=True)
    return np.mean([mc.nmi(dict(enumerate(truth)), parts) for truth, parts in pairs])


def compare(shape, seed):
    import leidenalg

    snapshots, truths = drifting(*shape, seed=seed)
    graphs = [as_igraph(snapshot) for snapshot in snapshots]
    for graph in graphs:
        graph.vs["id"] = range(graph.vcount())
    kind = leidenalg.RBConfigurationVertexPartition
    ours, history = timed(lambda: mc.temporal_communities(graphs, seed=seed))
    peer, (labels, _) = timed(lambda: leidenalg.find_partition_temporal(graphs, kind, seed=seed))
    alone = [mc.multiplex_leiden(graph, seed=seed) for graph in graphs]
    found = history, [dict(enumerate(own)) for own in labels], alone
    return [ours, peer, *(100 * mean_nmi(truths, each) for each in found)]


def warm_up():
    mc.temporal_communities(drifting(100, 5, 4, 10, 0.3)[0], seed=0)


def long_history():
    warm_up()
    snapshots, truths = drifting(5000, 200, 20, 10, 0.4)
    seconds, history = timed(lambda: mc.temporal_communities(snapshots, seed=0))
    return seconds, mean_nmi(truths, history.ids), peak_since_last_call()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["speed", "memory"])
    parser.add_argument("shapes", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if options.table == "memory":
        seconds, nmi, peak = in_own_process(long_history)
        print(f"200 snapshots of 5,000 nodes: {seconds:.1f} s, {peak:.2f} GiB, NMI {100 * nmi:.1f}")
        return
    warm_up()
    print_header("Shape", "Time", "leidenalg", "Ratio", "NMI", "leidenalg's NMI", "NMI alone")
    for name in options.shapes or SHAPES:
        runs = np.array([compare(SHAPES[name], seed) for seed in range(options.seeds)])
        ours, peer = np.median(runs[:, :2], axis=0)
        scores = [f"{score:.1f}" for score in runs[:, 2:].mean(axis=0)]
        print_row([name, f"{ours:.3f} s", f"{peer:.1f} s", f"{peer / ours:.0f}x", *scores])


if __name__ == "__main__":
    main()
