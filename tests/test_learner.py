"""`ActiveLearner` and its file of answers."""

import datetime
import enum
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import nx_multicomm as mc


@pytest.fixture(scope="module")
def planted():
    layers, truth = mc.planted_multiplex(150, 5, mixing=[0.45, 0.5], seed=3)
    return layers, truth.community_of


def test_the_learner_is_the_loop_of_multiplex_communities(planted):
    layers, truth = planted
    learner = mc.ActiveLearner(layers, 5, seed=1)
    for _ in range(12):
        [node] = learner.ask()
        learner.tell(node, truth[node])
    parts = mc.multiplex_communities(layers, 5, label_oracle=truth.get, budget=12, seed=1)
    assert learner.communities == parts
    assert learner.answers == parts.answers


@pytest.mark.parametrize("questions", ["label", "pair"])
def test_undo_returns_to_the_same_question_and_result(planted, questions):
    layers, _ = planted
    learner = mc.ActiveLearner(layers, 5, questions, seed=0)
    history = []
    for _ in range(5):
        [question] = learner.ask()
        assert learner.ask() == [question]
        history.append((question, learner.communities.membership))
        learner.tell(question, "x" if questions == "label" else False)
    for question, membership in reversed(history):
        learner.undo()
        assert learner.ask() == [question]
        assert np.array_equal(learner.communities.membership, membership)
    with pytest.raises(ValueError, match="no answer"):
        learner.undo()


def test_a_batch_is_varied(planted):
    layers, truth = planted
    batch = mc.ActiveLearner(layers, 5, seed=0).ask(10)
    assert len(set(batch)) == 10
    assert len({truth[node] for node in batch}) >= 4
    pairs = mc.ActiveLearner(layers, 5, "pair", seed=0).ask(10)
    assert len({frozenset(pair) for pair in pairs}) == 10


def test_a_contradicting_answer_is_not_recorded():
    learner = mc.ActiveLearner(nx.path_graph("abcd"), questions="pair")
    learner.tell(("a", "b"), True)
    learner.tell(("b", "c"), False)
    with pytest.raises(ValueError, match="'a' and 'b' are together; 'b' and 'c' are apart"):
        learner.tell(("a", "c"), True)
    assert len(learner.answers) == 2
    assert not learner.is_open(("a", "c"))


class Side(enum.Enum):
    LEFT = 1


def test_any_node_and_label_survive_the_file(tmp_path):
    nodes = ["007", 7, (1, "a"), frozenset({1, 2}), datetime.date(2020, 1, 1), "Zoë", 2**70, 1.5]
    labels = ["=1+1", 0, ("x", 1), False, Side.LEFT, None, np.int64(3), "null"]
    G = nx.path_graph([*nodes, "last", "given"])
    learner = mc.ActiveLearner(G, known_labels={"given": "g"})
    for node, label in zip(nodes, labels, strict=True):
        learner.tell(node, label)
    path = tmp_path / "answers.json"
    learner.save(path)
    assert "Zoë" in path.read_text(encoding="utf-8")
    resumed = mc.ActiveLearner.load(path, G)
    assert resumed.answers == learner.answers
    assert resumed.ask(5) == ["last"]
    resumed.tell("last", Side.LEFT)
    assert resumed.communities.community_of["last"] == resumed.communities.community_of[nodes[4]]
    assert pickle.loads(pickle.dumps(resumed)).answers == resumed.answers


def test_a_version_1_file_opens_whole():
    """The file was written by the first release. Never regenerate it."""
    learner = mc.ActiveLearner.load(Path(__file__).with_name("answers_v1.json"), nx.path_graph(6))
    assert learner.questions == "pair"
    assert learner.answers == [((0, 1), True), ((1, 4), False), ((2, 3), None), ((5,), "right")]
    parts = learner.communities
    assert len(parts) == 2
    assert [parts.names[parts.community_of[node]] for node in (1, 4)] == ["left", "right"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,label", "not an answers file"),
        ('{"format": "nx-multicomm answers", "version": 2}', "version 2"),
        ('{"format": "nx-multicomm answers", "version": 1, "answers": [{"node": 1}]}', "answer 1"),
        (
            '{"format": "nx-multicomm answers", "version": 1, "answers":[{"node": 9, "label": 1}]}',
            "9 is not a node",
        ),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    path = tmp_path / "answers.json"
    path.write_text(text)
    with pytest.raises(ValueError, match=message):
        mc.ActiveLearner.load(path, nx.path_graph(3))


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "answers.json"
    learner = mc.ActiveLearner(nx.path_graph(3))
    learner.tell(0, "a")
    learner.save(path)
    before = path.read_bytes()
    learner.tell(1, "\ud800")
    with pytest.raises(UnicodeError):
        learner.save(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]
