"""Advice is proved or absent, and only what a task states is judged."""

import re
import threading
from random import Random

import pytest
import redis

from helpers.practice._authoring import find_master, load_master, master_paths, turn_masters
from helpers.practice._judge import Judge, Status, verdict_html, verdict_text
from helpers.practice._judge.run_mutants import _function, _mutants
from helpers.practice._judge.verdict import Mistake
from tests.support.advice_rules import assert_advice_is_true

MASTERS = [*master_paths(), *(master.path for master in turn_masters().values())]


@pytest.mark.thorough
@pytest.mark.parametrize("path", MASTERS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_no_advice_on_a_mutant_names_a_mistake_that_is_not_there(judge, path):
    """The masters' wrong answers are audited in the same way when each master is validated."""
    master = load_master(path)
    mutants = [(n, *each) for n in master.exercises for each in _mutants(master, n).items()]
    for name, label, mutant in Random(0).sample(mutants, min(4, len(mutants))):
        verdict = judge.check(path, name, _function(name, mutant))
        if verdict.counterexample:
            assert_advice_is_true(master, name, verdict, label, is_mutant=True)


def verdict_of(judge, exercise, answer):
    number, name = exercise.split("/")
    return judge.check(find_master(number).path, name, answer)


def test_a_value_that_the_task_does_not_name_is_not_judged(judge):
    def nominate(r, key, article, estimate, keep):
        pipe = r.pipeline().zadd(key, {article: estimate}, gt=True)
        return pipe.zremrangebyrank(key, 0, -keep - 1).execute()

    assert verdict_of(judge, "10/nominate", nominate).status is Status.PASSED


def test_a_checks_advice_is_only_for_the_mistake_that_it_describes(judge):
    def by_position(r, key, player):
        return r.zcard(key) - r.zrank(key, player)

    def counts_from_2(r, key, player):
        return 2 + r.zcount(key, f"({r.zscore(key, player)}", "+inf")

    assert "strictly higher" in verdict_of(judge, "01/rank_of", by_position).advice
    verdict = verdict_of(judge, "01/rank_of", counts_from_2)
    assert (verdict.status, verdict.advice) == (Status.FAILED, "")
    assert re.search("<details.*strictly higher.*</details>", verdict_html(verdict))


def test_after_a_race_a_checks_advice_is_only_for_the_mistake_that_it_describes(judge):
    def watching(key, reads_first):
        def deliver(r, position, player, points):
            def is_next():
                return position == int(r.get("league:bookmark") or 0) + 1

            def apply(pipe):
                if reads_first or is_next():
                    pipe.multi()
                    pipe.zincrby("league", points, player).set("league:bookmark", position)

            return (not reads_first or is_next()) and bool(r.transaction(apply, key))

        return verdict_of(judge, "09/deliver", deliver)

    wrong_key, too_late = watching("league", False), watching("league:bookmark", True)
    assert wrong_key.mistake == too_late.mistake == "race"
    assert "leave the board untouched" in wrong_key.advice
    assert "leave the board untouched" not in too_late.advice


def test_waiting_for_a_python_lock_is_named():
    lock = threading.Lock()

    def award(r, key, player, points):
        with lock:
            total = (r.zscore(key, player) or 0) + points
            r.zadd(key, {player: total})
        return total

    with Judge(timeout=1) as impatient:
        verdict = verdict_of(impatient, "02/award", award)
    assert "Python lock" in verdict.advice
    assert verdict.counterexample.line.endswith("with lock:")


def none_for_zero(r, key, player):
    score = r.zscore(key, player)
    return 1 + r.zcount(key, f"({score}", "+inf") if score else None


def whole_board_for_zero(r, key, n):
    return r.zrevrange(key, 0, -1, withscores=True)[: n or None]


@pytest.mark.parametrize(
    ("exercise", "answer", "untrue"),
    [
        ("01/rank_of", none_for_zero, "return missing"),
        ("01/top_players", whole_board_for_zero, "-1"),
        ("09/drifted", lambda r, awards: sorted(r.zrange("league", 0, -1)), "-1"),
    ],
)
def test_a_deliberate_none_or_a_right_range_is_not_blamed(judge, exercise, answer, untrue):
    verdict = verdict_of(judge, exercise, answer)
    assert verdict.status is Status.FAILED
    assert untrue not in verdict.advice


@pytest.mark.parametrize("caught", [redis.WatchError, KeyError])
def test_giving_up_after_a_watch_error_is_named(judge, caught):
    def award(r, key, player, points):
        with r.pipeline() as pipe:
            pipe.watch(key)
            total = (pipe.zscore(key, player) or 0) + points
            pipe.multi()
            try:
                pipe.zadd(key, {player: total}).execute()
            except caught:
                return None
            return total

    assert verdict_of(judge, "02/award", award).mistake == "no retry after WatchError"


def test_giving_up_is_not_blamed_if_a_retry_would_not_help(judge):
    def award_once(r, event, player, points):
        with r.pipeline() as pipe:
            pipe.watch(f"event:{event}")
            if pipe.exists(f"event:{event}"):
                return False
            pipe.zincrby("league", points, player)  # It runs at once, before MULTI.
            pipe.multi()
            try:
                return bool(pipe.set(f"event:{event}", 1, ex=86400).execute())
            except redis.WatchError:
                return False

    assert verdict_of(judge, "02/award_once", award_once).mistake == "race"


def test_state_in_python_is_named_at_every_check(judge):
    seen = set()

    def is_first_visit(r, visitor):
        is_new = visitor not in seen
        seen.add(visitor)
        return is_new

    for _ in range(2):
        assert (
            verdict_of(judge, "04/is_first_visit", is_first_visit).mistake == Mistake.PYTHON_STATE
        )


def prints_for_ever(r, *args):
    while args:
        print(r.ping())


def spins(r, *args):
    while args:
        print("again")


@pytest.mark.parametrize(
    ("answer", "line", "said"),
    [
        (prints_for_ever, "while args:", "1,000 round trips"),
        (spins, "while args:", "still running"),
        (lambda r, *args: input("n? "), "input(", "nobody can type"),
    ],
)
def test_an_answer_that_never_ends_gets_a_short_verdict_with_its_line(answer, line, said, judge):
    with Judge(timeout=1) as impatient:
        verdict = verdict_of(impatient if answer is spins else judge, "02/award", answer)
    assert line in verdict.counterexample.line
    assert said in verdict.message
    assert "lock" not in verdict.advice
    assert len(verdict_text(verdict).splitlines()) < 36
