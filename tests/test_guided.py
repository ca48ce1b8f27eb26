"""What `multiplex_communities` makes of answers, right and wrong."""

import statistics

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from datasets import load
from supervision import asked

import nx_multicomm as mc
from nx_multicomm.methods.guided import acquisition, model, regression


@pytest.mark.parametrize("k", [None, 600])
def test_hundreds_of_small_communities_are_found_and_take_answers(k):
    layers, truth = mc.planted_multiplex(9000, 600, mixing=[0.3, 0.4], seed=0)
    alone = mc.multiplex_communities(layers, k, seed=0)
    assert mc.nmi(truth, alone) > 0.97
    known = {u: truth.community_of[u] for u in range(0, 9000, 9)}
    oracle = {"label_oracle": truth.community_of.get, "budget": 5}
    guided = mc.multiplex_communities(layers, k, known_labels=known, seed=0, **oracle)
    assert mc.nmi(truth, guided) > mc.nmi(truth, alone) - 0.005


def misleading():
    """Class 0 is two far-apart clumps, classes 1 and 2 are close, and class 3 is small."""
    sizes, classes = [80, 80, 80, 80, 12], [0, 0, 1, 2, 3]
    chances = np.full((5, 5), 0.003) + np.diag([0.25] * 4 + [0.7])
    chances[2, 3] = chances[3, 2] = 0.03
    chances[0, 4] = chances[4, 0] = 0.06
    graph = nx.stochastic_block_model(sizes, chances.tolist(), seed=0)
    return graph, dict(enumerate(np.repeat(classes, sizes).tolist()))


@pytest.mark.parametrize("k", [None, 4])
@pytest.mark.parametrize("kind", ["label_oracle", "oracle"])
def test_questions_repair_the_structure(k, kind):
    graph, truth = misleading()
    assert mc.accuracy(truth, mc.multiplex_communities(graph, k, seed=0)) < 0.8
    ask = truth.get if kind == "label_oracle" else lambda u, v: truth[u] == truth[v]
    parts = mc.multiplex_communities(graph, k, budget=30, seed=0, **{kind: ask})
    assert len(parts) == 4
    assert mc.accuracy(truth, parts) > 0.98


def test_must_links_join_whole_communities():
    graph, truth = misleading()
    parts = mc.multiplex_communities(graph, must_link=[(u, u + 80) for u in range(4)], seed=0)
    assert {u for u in truth if truth[u] == 0} <= parts[0]


def test_labels_that_prove_more_groups_split_whole_communities():
    layers, truth = mc.planted_multiplex(1000, 5, seed=0)
    known = {min(part): label for label, part in enumerate(truth)}
    with pytest.warns(UserWarning, match="k is 3, but the answers need 5"):
        parts = mc.multiplex_communities(layers, 3, known_labels=known, seed=0)
    assert mc.accuracy(truth, parts) > 0.95


@pytest.mark.parametrize("count", [1, 3, 20])
def test_a_few_labels_do_no_harm(count):
    layers, truth = mc.planted_multiplex(1500, 8, mixing=[0.5, 0.55], seed=0)
    known = {u: truth.community_of[u] for u in range(count)}
    alone = mc.accuracy(truth, mc.multiplex_communities(layers, 8, seed=0))
    guided = mc.accuracy(truth, mc.multiplex_communities(layers, 8, known_labels=known, seed=0))
    assert guided > alone - 0.01


@pytest.mark.parametrize(("name", "paper"), [("olympics", 96.06), ("politicsie", 97.01)])
def test_the_papers_scores_with_under_half_its_labels(data, name, paper):
    case = load(name, 0)
    assert 100 * mc.nmi(case.truth, asked(case, int(0.15 * case.n), 0)[0]) >= paper


def test_held_out_predictions_equal_refits_without_each_point():
    rng = np.random.default_rng(0)
    points, targets, noise = rng.normal(size=(9, 4)), rng.normal(size=(9, 2)), rng.random(9) + 0.1
    ridge, kernel = regression.Ridge(points, targets, noise), points @ points.T
    for i in range(9):
        rest = np.arange(9) != i
        pull = np.linalg.solve((kernel + np.diag(noise))[rest][:, rest], kernel[rest, i])
        np.testing.assert_allclose(ridge.held_out[i], pull @ targets[rest])
        np.testing.assert_allclose(
            ridge.held_out_variance[i], kernel[i, i] - pull @ kernel[rest, i]
        )


def test_a_batch_follows_the_formula_with_a_dense_covariance():
    rng = np.random.default_rng(0)
    points, lead = rng.normal(size=(60, 12)).astype(np.float32) / 3, rng.random(60) / 3
    lead[:5] = np.inf
    prior = sp.csr_array(np.full((60, 2), 0.5, np.float32))
    fitted = regression.Regression(points, prior, np.arange(5), np.arange(5) % 2, 1)
    covariance = points @ fitted.ridge.root @ (points @ fitted.ridge.root).T
    risk, expected = acquisition._risk(lead, covariance.diagonal()), []
    for _ in range(10):
        variance = covariance.diagonal() + regression.NOISE
        gain = risk * (covariance**2 @ risk) / variance
        gain[expected] = 0
        expected.append(best := gain.argmax())
        covariance = covariance - np.outer(covariance[best], covariance[best]) / variance[best]
    assert list(acquisition.most_informative(fitted, lead, np.ones(60)))[:10] == expected


@pytest.fixture(params=["regression", "vote"])
def either_model(request, monkeypatch):
    if request.param == "vote":
        monkeypatch.setattr(model, "MOST_COMMUNITIES", 0)


@pytest.mark.parametrize("k", [None, 8])
@pytest.mark.parametrize("seed", range(2))
def test_slips_hold_for_their_nodes_alone_and_lead_the_suspects(either_model, k, seed):
    layers, truth = mc.planted_multiplex(400, 8, mixing=[0.25, 0.3], seed=seed)
    learner, of = mc.ActiveLearner(layers, k, seed=seed), truth.community_of
    slips, alone = set(), learner.communities
    for step in range(30):
        [node] = learner.ask()
        slips |= {node} if step % 10 == 2 else set()
        learner.tell(node, (of[node] + 3 * (node in slips)) % 8)
    parts = learner.communities
    assert all(parts.names[parts.community_of[u]] == label for (u,), label in learner.answers)
    assert mc.accuracy({u: of[u] for u in of if u not in slips}, parts) > 0.98
    assert len(learner.suspects()) == 30 and slips <= set(learner.suspects()[:5])
    for slip in slips:  # a few planted nodes have most of their links in another community
        linked_to = statistics.mode(of[u] for u in alone[alone.community_of[slip]])
        assert next(iter(learner.suggest(slip))) == linked_to


def test_a_wrong_pair_answer_leads_the_suspects(either_model):
    layers, truth = mc.planted_multiplex(300, 3, mixing=[0.2, 0.3], seed=0)
    a, b, c = map(sorted, truth)
    learner = mc.ActiveLearner(layers, 3, "pair", seed=0)
    for i in range(0, 18, 3):
        learner.tell((a[i], a[i + 1]), i != 6)
        learner.tell((b[i], c[i]), i == 9)
    learner.tell((b[1], c[1]), None)
    assert set(learner.suspects()[:2]) == {(a[6], a[7]), (b[9], c[9])}
    assert len(learner.suspects()) == 12


def test_two_answers_join_a_community_to_another(either_model):
    cliques = nx.ring_of_cliques(6, 8)
    known = dict.fromkeys((2, 3, 4, 10, 11, 12), "same")
    parts = mc.multiplex_communities(cliques, known_labels=known, seed=0)
    assert parts[0] == set(range(16)) and len(parts) == 5


def test_without_k_a_few_coarse_labels_take_in_the_communities_not_asked_about():
    layers, truth = mc.planted_multiplex(1000, 10, seed=0)
    coarse = {u: c % 2 for u, c in truth.community_of.items()}
    parts = mc.multiplex_communities(layers, label_oracle=coarse.get, budget=25, seed=0)
    assert len(parts) == 2 and mc.accuracy(coarse, parts) > 0.98


@pytest.mark.parametrize("mixing", [[0.5, 0.55], [0.4]])
def test_expected_errors_and_suggestions_are_honest_on_planted_graphs(mixing):
    layers, truth = mc.planted_multiplex(1000, 5, mixing=mixing, seed=1)
    learner, of = mc.ActiveLearner(layers, 5, seed=0), truth.community_of
    assert learner.suggest(0) == {}
    for _ in range(10):
        for node in learner.ask(5):
            learner.tell(node, of[node])
    parts = learner.communities
    assert 0.5 < learner.expected_errors / (1000 * (1 - mc.accuracy(of, parts))) < 2
    for node in learner.ask(20):
        shares = learner.suggest(node)
        assert next(iter(shares)) == parts.names[parts.community_of[node]]
        assert list(shares.values()) == sorted(shares.values(), reverse=True)
        assert 0.95 < sum(shares.values()) < 1.001


ODD = {
    "one node": nx.empty_graph(1),
    "no edges": nx.empty_graph(4),
    "loops": nx.Graph([(0, 0), (1, 1)]),
    "isolates": nx.disjoint_union(nx.path_graph(5), nx.empty_graph(2)),
    "complete": nx.complete_graph(5),
}


@pytest.mark.parametrize("name", ODD)
def test_labelling_every_node_of_an_odd_graph_leaves_no_error(either_model, name):
    learner = mc.ActiveLearner(ODD[name], seed=0)
    while batch := learner.ask():
        assert 0 <= learner.expected_errors <= len(ODD[name])
        assert set(learner.suggest(batch[0])) <= {0, 1}
        learner.tell(batch[0], batch[0] % 2)
    assert learner.expected_errors == 0
    assert sorted(learner.suspects()) == list(ODD[name])
    assert mc.accuracy({u: u % 2 for u in ODD[name]}, learner.communities) == 1
