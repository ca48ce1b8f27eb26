"""What the plots draw is what the data holds."""

import io
import subprocess
import sys

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from matplotlib.collections import PathCollection
from scipy.spatial.distance import cdist

import nx_multicomm as mc


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


def dots(ax):
    """Each node's place, to its colour and whether it is outlined."""
    return {
        tuple(place): (tuple(group.get_facecolor()[0]), len(group.get_edgecolor()) > 0)
        for group in ax.collections
        if isinstance(group, PathCollection)
        for place in group.get_offsets().tolist()
    }


def test_layers_draw_each_node_edge_and_doubt():
    network, _ = mc.planted_multiplex(60, 3, absent=0.2, seed=0)
    parts = mc.uninmf(network, 3, seed=0)
    positions = {node: (node, node**2) for node in network.nodes}
    cut = float(np.median(parts.confidence))
    figure = mc.plot.layers(network, parts, positions=positions, uncertain_below=cut)
    confidence = dict(zip(parts.nodes, parts.confidence, strict=True))
    for ax, graph in zip(figure.axes, network.to_networkx().values(), strict=True):
        drawn = {int(x): style for (x, _), style in dots(ax).items()}
        assert set(drawn) == set(graph)
        assert mc.nmi({node: style[0] for node, style in drawn.items()}, parts) == 1
        assert all(outlined == (confidence[node] < cut) for node, (_, outlined) in drawn.items())
        lines = {frozenset(line[:, 0]) for line in ax.collections[0].get_segments()}
        assert lines == set(map(frozenset, graph.edges))


@pytest.mark.parametrize(("n", "k"), [(90, 3), (600, 5), (900, 20)])
def test_the_layout_is_shared_and_keeps_communities_together(n, k):
    network, truth = mc.planted_multiplex(n, k, mixing=[0.1, 0.3], seed=1)
    first, second = map(dots, mc.plot.layers(network, truth).axes)
    assert first == second and len(first) == n
    distances = cdist(list(first), list(first)) + np.diag(np.full(n, np.inf))
    colours = np.array([colour for colour, _ in first.values()])
    assert (colours[distances.argmin(axis=1)] == colours).all(axis=1).mean() > 0.95


def test_adjacency_is_the_sorted_matrix():
    graph = nx.gnp_random_graph(20, 0.3, seed=0, directed=True)
    order = [*range(1, 20, 2), *range(0, 20, 2)]
    (ax,) = mc.plot.adjacency(graph, [set(order[:10]), set(order[10:])]).axes
    assert (ax.images[0].get_array() == nx.to_numpy_array(graph, order)).all()


def test_a_large_adjacency_is_counted_in_cells():
    network, truth = mc.planted_multiplex(20_000, 2, mixing=0.1, size_ratio=1, seed=0)
    (ax,) = mc.plot.adjacency(network, truth).axes
    image = ax.images[0].get_array()
    half = len(image) // 2
    assert len(image) <= 300
    assert 2 * image[:half, half:].sum() / image.sum() == pytest.approx(0.1, abs=0.02)


def test_bars_and_curves():
    ax = mc.plot.layer_weights({"a": 0.2, "b": 0.8})
    assert [bar.get_width() for bar in ax.patches] == [0.8, 0.2]
    (line,) = mc.plot.learning_curve({10: 0.9, 0: 0.5}).lines
    assert line.get_xydata().tolist() == [[0, 0.5], [10, 0.9]]


def test_alluvial_ribbons_carry_the_nodes_of_a_split():
    snapshots = [nx.random_partition_graph(sizes, 1, 0) for sizes in ([20, 9], [12, 8, 9])]
    ax = mc.plot.alluvial(mc.temporal_communities(snapshots, coupling=0.1, seed=0))
    bars = sorted((round(bar.get_center()[0]), round(bar.get_height())) for bar in ax.patches)
    assert bars == [(0, 9), (0, 20), (1, 8), (1, 9), (1, 12)]
    ribbons = [path.vertices for path in ax.collections[0].get_paths()]
    assert sorted(round(r[-2, 1] - r[0, 1]) for r in ribbons) == [8, 9, 12]


@pytest.mark.parametrize("draw", ["layers", "adjacency"])
@pytest.mark.parametrize(
    "graph",
    [nx.empty_graph(1), nx.empty_graph(5), nx.Graph([(r"$\bad$", (1, 2)), (3, 3)])],
    ids=["one node", "no edges", "odd names"],
)
def test_odd_networks_render(draw, graph):
    figure = getattr(mc.plot, draw)({r"$\x$": graph}, {next(iter(graph)): r"$\y$"})
    figure.savefig(picture := io.BytesIO(), format="png")
    assert picture.getvalue().startswith(b"\x89PNG")


def test_many_layers_show_the_fullest():
    layers = {f"l{i}": nx.path_graph(i + 2) for i in range(14)}
    figure = mc.plot.adjacency(layers, [set(range(15))])
    assert [ax.get_title() for ax in figure.axes] == list(layers)[2:]
    assert figure.get_suptitle() == "12 of 14 layers"


def test_without_matplotlib_only_plots_are_missing():
    code = "import sys; sys.modules['matplotlib'] = None; import nx_multicomm as mc; mc.plot"
    failure = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "ImportError: plots need matplotlib" in failure.stderr
