import threading

import pytest
import redis

from helpers.lab import race


def read_then_write(r):
    r.set("n", int(r.get("n") or 0) + 1)


@pytest.mark.parametrize(("order", "total"), [("AABB", "2"), ("ABAB", "1"), ("BA", "1"), ("", "2")])
def test_the_order_decides_whether_an_update_is_lost(r, order, total):
    race(r, read_then_write, read_then_write, order)
    assert r.get("n") == total


def test_the_timeline_lists_each_round_trip_with_its_reply(r):
    assert repr(race(r, read_then_write, lambda r: r.incr("n"), "ABA")).splitlines() == [
        " 1. A  GET n  -> None",
        " 2. B  INCRBY n 1  -> 1",
        " 3. A  SET n 1  -> True",
    ]


def test_a_watched_transaction_is_aborted_and_retried(r):
    def careful(r):
        def attempt(pipe):
            n = int(pipe.get("n") or 0)
            pipe.multi()
            pipe.set("n", n + 1)

        r.transaction(attempt, "n")

    steps = race(r, careful, careful, "ABABAB").steps
    assert r.get("n") == "2"
    assert [step.client for step in steps if "aborted" in step.reply] == [1]


def test_a_script_is_one_step_whether_or_not_the_server_knows_it(r):
    def scripted(r):
        return r.register_script("return redis.call('INCR', KEYS[1])")(keys=["n"])

    r.script_flush()
    raced = race(r, scripted, scripted, "BA")
    assert [step.sent for step in raced.steps] == ["EVAL <script> 1 n"] * 2
    assert raced.results == (2, 1)


def test_a_crashed_client_cannot_clean_up(r):
    def count(r):
        try:
            r.incr("n")
            r.expire("n", 60)
        finally:
            r.delete("n")

    steps = race(r, count, crash_after=1).steps
    assert (r.get("n"), r.ttl("n")) == ("1", -1)
    assert steps[-1].sent == "the process crashes"


def test_an_error_in_a_job_is_raised_and_leaves_no_thread_behind(embedded):
    before = set(threading.enumerate())
    embedded.set("n", "text")
    with pytest.raises(redis.ResponseError):
        race(embedded, lambda r: r.incr("n"), read_then_write, "AB")
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_an_endless_job_is_stopped(embedded):
    def endless(r):
        while True:
            r.ping()

    with pytest.raises(RuntimeError, match="still going"):
        race(embedded, endless)


def test_names_and_values_stay_text(embedded):
    html = race(embedded, lambda r: r.echo("<img>"), names=["<script>"])._repr_html_()
    assert "<img>" not in html
    assert "<script>" not in html
    assert "&lt;img&gt;" in html


def test_a_bad_order_is_named(embedded):
    with pytest.raises(ValueError, match="order"):
        race(embedded, read_then_write, read_then_write, "AC")
