"""`multiplex_communities`: plain answers, weights, signs, levels, confidence and real networks."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from datasets import load

import nx_multicomm as mc


def find(layers, k=None, seed=0, **options):
    return mc.multiplex_communities(layers, k, seed=seed, **options)


def score(groups, parts):
    return mc.nmi(dict(enumerate(groups.tolist())), parts)


def drawn(chances, seed):
    upper = np.triu(np.random.default_rng(seed).random(chances.shape) < chances, 1)
    return sp.csr_array(upper | upper.T, dtype=float)


def blocks(groups, inside, between, seed):
    return drawn(np.where(groups[:, None] == groups, inside, between), seed)


def groups_of(n, k):
    return np.random.default_rng(n).permutation(n) % k


def all_connected(graph, parts):
    return all(nx.is_connected(graph.subgraph(part)) for part in parts)


PLAIN = {
    "karate": nx.karate_club_graph(),
    "florentine": nx.florentine_families_graph(),
    "miserables": nx.les_miserables_graph(),
    "short path": nx.path_graph(12),
    "path": nx.path_graph(300),
    "cycle": nx.cycle_graph(60),
    "ladder": nx.ladder_graph(80),
    "grid": nx.grid_2d_graph(12, 25),
    "honeycomb": nx.hexagonal_lattice_graph(10, 10),
    "binary tree": nx.balanced_tree(2, 7),
    "small tree": nx.random_labeled_tree(40, seed=1),
    "tree": nx.random_labeled_tree(800, seed=1),
    "tree with hubs": nx.barabasi_albert_graph(400, 1, seed=1),
    "small world": nx.watts_strogatz_graph(300, 6, 0.05, seed=1),
    "geometric": nx.random_geometric_graph(400, 0.09, seed=1),
}


@pytest.mark.parametrize("name", PLAIN)
def test_textbook_graphs_are_cut_nearly_as_well_as_by_leiden(name):
    graph = PLAIN[name]
    parts, leiden = find(graph), mc.multiplex_leiden(graph, seed=0)
    assert nx.community.modularity(graph, parts) > 0.8 * nx.community.modularity(graph, leiden)
    assert all_connected(graph, parts)


@pytest.mark.parametrize("k", [2, 3, 7])
@pytest.mark.parametrize("name", ["path", "cycle", "ladder", "grid", "honeycomb", "tree"])
def test_k_gives_connected_patches(name, k):
    parts = find(PLAIN[name], k)
    assert len(parts) == k
    assert all_connected(PLAIN[name], parts)


@pytest.mark.parametrize(
    ("graph", "sizes"),
    [
        (nx.barbell_graph(4, 0), [4] * 2),
        (nx.barbell_graph(30, 0), [30] * 2),
        (nx.ring_of_cliques(4, 5), [5] * 4),
        (nx.ring_of_cliques(60, 5), [5] * 60),
        (nx.connected_caveman_graph(12, 8), [8] * 12),
        (nx.disjoint_union_all([nx.path_graph(2)] * 30), [2] * 30),
        (nx.disjoint_union_all([nx.complete_graph(3)] * 2), [3] * 2),
        (nx.disjoint_union_all([nx.star_graph(9)] * 7), [10] * 7),
        (nx.disjoint_union_all(map(nx.complete_graph, (60, 9, 3))), [60, 9, 3]),
        (nx.disjoint_union_all([nx.gnm_random_graph(150, 900, seed=0)] * 3), [150] * 3),
        (nx.complete_graph(12), [12]),
        (nx.star_graph(30), [31]),
        (nx.complete_bipartite_graph(8, 12), [20]),
        (nx.path_graph(2), [2]),
    ],
)
def test_cliques_and_components(graph, sizes):
    assert [len(part) for part in find(graph)] == sizes


@pytest.mark.parametrize(
    "shape",
    [
        {"noise_layers": 3, "degree_exponent": None},
        {"noise_layers": 1, "degree": 6},
        {"noise_layers": 1, "degree": 40},
        {"features": 2, "attribute_mixing": 1},
        {"features": 10, "attribute_mixing": 1},
        {"features": 60, "words": 200, "attribute_mixing": 1},
        {"noise_layers": 2, "words": 200, "attribute_mixing": 1},
    ],
)
@pytest.mark.parametrize("n", [200, 800])
def test_noise_is_one_community_and_says_why(shape, n):
    parts = find(mc.planted_multiplex(n, mixing=[], seed=0, **shape)[0])
    assert len(parts[0]) > 0.97 * n  # sparse noise leaves a few nodes unlinked
    assert parts.no_structure
    assert "chance" in repr(parts)


def test_unlinked_cliques_are_structure():
    assert not find(nx.caveman_graph(5, 6)).no_structure


@pytest.mark.parametrize(
    "shape",
    [
        {"mixing": [0.2], "directed": True},
        {"mixing": [], "features": 12, "attribute_mixing": 0.2},
        {"mixing": [], "words": 300, "attribute_mixing": 0.4},
        {"mixing": [0.2], "features": 12, "words": 100, "attribute_mixing": 1},
        {"mixing": [], "noise_layers": 2, "words": 300, "attribute_mixing": 0.4},
        {"mixing": [0.3] * 40, "degree": 1},
        {"mixing": [0.2], "noise_layers": 10},
    ],
    ids=["directed", "points", "words", "noisy views", "noisy layers", "many layers", "drowned"],
)
def test_k_is_found(shape):
    layers, truth = mc.planted_multiplex(900, 6, seed=2, **shape)
    parts = find(layers)
    assert sum(len(part) > 1 for part in parts) == 6
    assert mc.nmi(truth, parts) > 0.85


@pytest.mark.parametrize("k", [None, 600])
def test_hundreds_of_small_communities(k):
    layers, truth = mc.planted_multiplex(9000, 600, mixing=[0.3, 0.4], seed=0)
    assert mc.nmi(truth, find(layers, k)) > 0.97


@pytest.mark.parametrize(
    ("n", "k", "gap", "noise"), [(24, 2, 0.3, 0.05), (90, 9, 0.2, 0.03), (300, 3, 0.08, 0.1)]
)
def test_complete_matrices_keep_their_contrast(n, k, gap, noise):
    groups = groups_of(n, k)
    errors = np.triu(np.random.default_rng(0).normal(0, noise, (n, n)), 1)
    matrix = (0.5 + gap * (groups[:, None] == groups) + errors + errors.T).clip(0)
    assert score(groups, find(matrix)) > 0.95


@pytest.mark.parametrize("seed", range(2))
def test_noise_layers_get_no_weight_and_confidence_is_calibrated(seed):
    layers, truth = mc.planted_multiplex(3000, 10, mixing=[0.5, 0.55], noise_layers=4, seed=seed)
    parts = find(layers, seed=seed)
    assert len(parts) == 10
    assert mc.nmi(truth, parts) > 0.8
    assert sum(w for name, w in parts.layer_weights.items() if "noise" in name) < 0.03
    near = np.flatnonzero(abs(parts.confidence - 0.9) < 0.07).tolist()
    assert 0.85 <= mc.accuracy({u: truth.community_of[u] for u in near}, parts) <= 0.96


@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_little_weight_on_a_small_network(seed):
    graph = nx.convert_node_labels_to_integers(nx.les_miserables_graph())
    noise = nx.gnm_random_graph(len(graph), graph.size(), seed=seed)
    assert find([graph, noise], seed=seed).layer_weights[1] < 0.15


def test_the_karate_club_outweighs_equal_noise():
    layers = ([PLAIN["karate"], nx.gnm_random_graph(34, 78, seed=seed)] for seed in range(10))
    weights = [find(pair, seed=seed).layer_weights[1] for seed, pair in enumerate(layers)]
    assert np.mean(weights) < 0.1


@pytest.mark.parametrize("copies", [1, 5])
def test_copies_of_a_source_share_one_vote(copies):
    groups, other = groups_of(300, 3), np.arange(300) % 2
    strong, faint = blocks(groups, 0.15, 0.005, 0), sp.triu(blocks(other, 0.05, 0.015, 1))
    parts = find([strong, *[faint, faint.T] * copies])
    assert score(groups, parts) > 0.95


@pytest.mark.parametrize("k", [None, 5])
def test_links_lead_attributes_that_disagree(k):
    groups, rng = groups_of(400, 5), np.random.default_rng(0)
    clouds = 6 * np.eye(3)[rng.integers(3, size=400)] + rng.normal(size=(400, 3))
    views = [clouds, 2 * clouds + rng.normal(size=(400, 3)), pd.Series(rng.choice([*"abc"], 400))]
    parts = find(blocks(groups, 0.12, 0.008, 0), k, attributes=views)
    assert score(groups, parts) > 0.9


@pytest.mark.parametrize("k", [None, 6])
def test_layers_that_split_crosswise(k):
    groups = groups_of(360, 6)
    layers = [blocks(groups % 2, 0.12, 0.002, 0), blocks(groups % 3, 0.15, 0.002, 1)]
    assert score(groups, find(layers, k).levels[-1]) > 0.95


@pytest.mark.parametrize("k", [None, 4])
def test_views_that_complete_each_other(k):
    groups, rng = groups_of(600, 4), np.random.default_rng(0)
    wide = 2 * np.eye(4).repeat(10, axis=1)[np.maximum(groups, 1)] + rng.normal(size=(600, 40))
    narrow = 5 * np.eye(4)[np.minimum(groups, 2)] + rng.normal(size=(600, 4))
    assert score(groups, find([], k, attributes=[wide, narrow])) > 0.9


@pytest.mark.parametrize("heavy", [0, 1])
def test_given_weights_decide_between_two_stories(heavy):
    stories = [mc.planted_multiplex(400, 3, mixing=0.1, seed=seed) for seed in range(2)]
    layers = [multiplex.to_networkx()["layer0"] for multiplex, _ in stories]
    parts = find(layers, layer_weights={heavy: 20})
    assert mc.nmi(stories[heavy][1], parts) > 0.85
    assert parts.layer_weights == {heavy: 20, 1 - heavy: 1}


def test_learned_weights_are_valid_input():
    layers, _ = mc.planted_multiplex(500, 4, mixing=0.3, noise_layers=2, words=80, seed=0)
    parts = find(layers)
    assert mc.nmi(parts, find(layers, layer_weights=parts.layer_weights)) > 0.9


@pytest.mark.parametrize("k", [None, 4])
@pytest.mark.parametrize("form", ["own layer", "one layer"])
def test_only_dislike_tells_two_groups_apart(k, form):
    groups = groups_of(400, 4)
    likes = blocks(np.maximum(groups, 1), 0.1, 0.004, 0)
    dislikes = drawn(np.where(groups[:, None] + groups == 1, 0.1, 0.003), 1)
    layers = {
        "own layer": [likes, -dislikes],
        "one layer": likes - dislikes,
    }
    assert score(groups, find(layers[form], k)) > 0.9


@pytest.mark.parametrize("k", [None, 3])
def test_negative_links_alone(k):
    groups = groups_of(300, 3)
    assert score(groups, find(-blocks(groups, 0.002, 0.08, 0), k)) > 0.9


@pytest.mark.parametrize("k", [None, 5])
def test_signed_correlations(k):
    groups, rng = groups_of(100, 5), np.random.default_rng(0)
    series = rng.normal(size=(5, 150))[groups] + 1.5 * rng.normal(size=(100, 150))
    assert score(groups, find(np.corrcoef(series), k)) > 0.95


def test_sampsons_factions(data):
    case = load("sampson", 0)
    assert mc.nmi(case.truth, find(case.multiplex, 3)) > 0.8


def test_groups_within_groups_are_levels():
    fine = groups_of(600, 20)
    same, related = fine[:, None] == fine, fine[:, None] % 4 == fine % 4
    parts = find(drawn(np.where(same, 0.5, np.where(related, 0.05, 0.002)), 0))
    assert [len(level) for level in parts.levels] == [4, 20]
    assert any(level is parts for level in parts.levels)
    for level, groups in zip(parts.levels, (fine % 4, fine), strict=True):
        assert score(groups, level) > 0.98
        assert 0.9 < level.stability <= 1
        assert level.levels == parts.levels


@pytest.mark.parametrize(("related", "counts"), [(0.002, [24]), (0.03, [3, 24]), (0.12, [3, 24])])
def test_the_short_search_misses_no_level(related, counts):
    fine = groups_of(1200, 24)
    same, family = fine[:, None] == fine, fine[:, None] % 3 == fine % 3
    parts = find(drawn(np.where(same, 0.6, np.where(family, related, 0.002)), 0))
    assert [len(level) for level in parts.levels] == counts


@pytest.mark.parametrize("shape", [{"k": 8}, {"k": 2}, {"k": 6, "mixing": [0.55, 0.6, 0.65]}])
@pytest.mark.parametrize("told", [False, True])
def test_the_search_for_large_networks_loses_little(monkeypatch, shape, told):
    layers, truth = mc.planted_multiplex(4000, seed=0, **shape)
    k = shape["k"] if told else None
    full = mc.nmi(truth, find(layers, k))
    monkeypatch.setattr("nx_multicomm.methods.blockmodel.constants.LARGE", 10_000)
    assert mc.nmi(truth, find(layers, k)) > max(full - 0.03, 0.3)


def test_k_prefers_a_small_community_to_halves_of_a_large_one():
    groups = np.repeat(range(4), [100, 100, 150, 10])  # the first two are one, with a faint seam
    truth = np.maximum(groups, 1)
    chances = np.where(truth[:, None] == truth, 0.1, 0.004)
    chances[groups[:, None] == groups] = np.array([0.14, 0.14, 0.12, 0.9])[groups].repeat(
        np.bincount(groups)[groups]
    )
    assert score(truth, find(drawn(chances, 0), 3)) > 0.95


@pytest.mark.parametrize("seed", range(4))
def test_links_to_other_communities_place_a_node(seed):
    groups = groups_of(400, 4)
    summed = blocks(groups // 2, 0.14, 0.003, seed) + blocks(groups % 2, 0.14, 0.003, seed + 9)
    assert score(groups, find(summed, 4, seed)) > 0.96


def test_k_or_one_scale_gives_one_level():
    graph = nx.karate_club_graph()
    given, leiden = find(graph, 2), mc.multiplex_leiden(graph, seed=0)
    assert (given.levels, leiden.levels) == ([given], [leiden])
    assert 0 < given.stability <= 1
    assert (leiden.stability, leiden.confidence, leiden.entropy) == (None, None, None)
    assert list(leiden.to_pandas()) == ["community"]


# With k and without: 3 points under the lowest NMI of seeds 0 to 2.
FLOORS = {
    "football": (85, 91),
    "olympics": (92, 91),
    "politicsuk": (80, 92),
    "politicsie": (66, 69),
    "rugby": (54, 52),
    "aucs": (84, 81),
    "acm": (75, 75),
    "dblp": (74, 74),
    "3sources": (79, 67),
    "bbcsport": (89, 90),
    "handwritten": (87, 87),
    "cora": (45, 37),
    "msrc": (68, 68),
    "prokaryotic": (31, 26),
    "proteinfold": (40, 26),
    "webkb": (47, 22),
    "reuters": (39, 33),
    "cora_databases": (21, 25),
    "cora_networking": (19, 19),
    "newsgroups5": (60, 55),
    "polblogs": (67, 63),
    "mlfr": (94, 92),
    "ckm": (89, 89),
}


@pytest.mark.parametrize("name", FLOORS)
def test_real_networks_keep_their_scores(data, name):
    case = load(name, 0)
    for k, floor in zip((case.k, None), FLOORS[name], strict=True):
        assert 100 * mc.nmi(case.truth, find(case.multiplex, k)) > floor
