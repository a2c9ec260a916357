"""The examples in the prompts, run as a learner would type them."""

import doctest
import re

import pytest
import redis
from redis.client import Pipeline

from helpers._backends import embedded_client
from helpers.practice._authoring import START, load_master, master_paths, turn_masters
from tests.support.lossy import Lossy

MASTERS = [load_master(path) for path in master_paths()]


def typed(exercise, names):
    return doctest.DocTestParser().get_doctest(exercise.example, names, exercise.name, None, 0)


@pytest.mark.parametrize("master", MASTERS, ids=lambda master: master.path.stem)
def test_a_sets_examples_can_be_typed_in_order_on_one_database(master):
    names, report = {"r": embedded_client(clock=lambda: START)}, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    for name, exercise in master.exercises.items():
        names[name] = master.function(name, exercise._solution)
        runner.run(typed(exercise, names), out=report.append)
    assert not report, "".join(report)


WATCHING = [
    pytest.param(master, exercise, answer, id=master.id_of(name))
    for master in MASTERS
    for name, exercise in master.exercises.items()
    for answer in [exercise._solution, *exercise._also_right]
    if re.search(r"\.(watch|transaction)\(", master.source(name, answer))
]


@pytest.mark.parametrize(("master", "exercise", "answer"), WATCHING)
def test_a_watching_answer_raises_when_the_reply_to_exec_is_lost(
    master, exercise, answer, real, shared_server, monkeypatch
):
    """Going round again would count twice, or report that nothing was done."""
    execute = Pipeline.execute
    with Lossy(shared_server("redis")) as lossy, lossy.client(decode_responses=True) as r:

        def lose_the_first_reply(pipe):
            if not lossy.lost:
                lossy.lose(0)
            return execute(pipe)

        monkeypatch.setattr(Pipeline, "execute", lose_the_first_reply)
        names = {"r": r, exercise.name: master.function(exercise.name, answer)}
        lines = "".join(example.source for example in typed(exercise, names).examples)
        with pytest.raises(redis.WatchError, match="ConnectionError"):
            exec(lines, names)


def test_a_function_without_redis_is_shown_only_the_call_that_fails(judge):
    def refill(tokens, at, now):
        return tokens + (now - at) * 100 / 60

    verdict = judge.check(turn_masters()["05"].path, "refill", refill)
    assert len(verdict.counterexample.steps) == 1
