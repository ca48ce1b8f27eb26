"""The one ask-and-refit loop, for any model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from nx_multicomm.api.arguments import check_count
from nx_multicomm.api.learner import ActiveLearner
from nx_multicomm.communities import Communities
from nx_multicomm.progress import progress
from nx_multicomm.supervision.model import ModelMaker

# One more answer changes little once there are many, so batches grow by one per this many.
ANSWERS_PER_BATCH_STEP = 50


def supervised(
    model: ModelMaker | None,
    layers: Any,
    k: int | None,
    *,
    oracle: Callable[[Any, Any], bool | None] | None,
    label_oracle: Callable[[Any], Any] | None,
    budget: int | None,
    **arguments: Any,
) -> Communities:
    """Ask within the budget, labels first if there are both oracles, and return the result."""
    oracles = {"label": label_oracle, "pair": oracle}
    given = {kind: ask for kind, ask in oracles.items() if ask is not None}
    for ask in given.values():
        if not callable(ask):
            raise TypeError(f"an oracle must be callable, not {type(ask).__name__}")
    if given and budget is None:
        raise ValueError("an oracle needs budget=, the most questions that it may be asked")
    budget = 0 if budget is None else check_count(budget, "budget", 0)
    if budget and not given:
        raise ValueError("budget= needs oracle= or label_oracle=")
    learner = ActiveLearner(layers, k, _model=model, **arguments)
    try:
        for question in progress(_questions(learner, list(given), budget), "questions", budget):
            nodes = (question,) if learner.questions == "label" else question
            learner.tell(question, given[learner.questions](*nodes))
        return learner.communities
    except BaseException as error:
        if learner.answers:
            error.learner = learner  # type: ignore[attr-defined]
            error.add_note(
                f"The {len(learner.answers)} answers so far are kept in this exception's `learner` "
                "(at a prompt: sys.last_value.learner). It can save them or go on."
            )
        raise


def _questions(learner: ActiveLearner, kinds: list[str], budget: int) -> Iterator[Any]:
    asked = 0
    for kind in kinds:
        learner.questions = kind
        while asked < budget:
            batch = learner.ask(min(1 + asked // ANSWERS_PER_BATCH_STEP, budget - asked))
            if not batch:
                break
            for question in filter(learner.is_open, batch):
                asked += 1
                yield question
