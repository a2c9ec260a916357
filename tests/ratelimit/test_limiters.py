"""What each limiter promises, by example."""

import pytest

from helpers.lab import Clock
from helpers.ratelimit import AllOf, FixedWindow, SlidingCounter, SlidingLog, TokenBucket
from tests.support.round_trips import round_trips

ALGORITHMS = (FixedWindow, SlidingLog, SlidingCounter, TokenBucket)


def allowed(limiter, calls, identity="ada"):
    return sum(limiter.hit(identity).allowed for _ in range(calls))


def stored(r):
    return {k: r.get(k) if r.type(k) == "string" else r.lrange(k, 0, -1) for k in r.keys()}  # noqa: SIM118


@pytest.mark.parametrize("name", ["api", "}a{:", "{}", "naïve 名前"])
def test_every_call_works_on_every_client(any_client, clock, name):
    for time in (clock, None):
        each = [algorithm(any_client, name, 3, 3e8, time) for algorithm in ALGORITHMS]
        for limiter in (*each, AllOf(*each)):
            for identity in ("ada", "}{x}:"):
                assert limiter.hit(identity, 2)[:3] == (True, 1, 0)
                assert limiter.peek(identity)[:3] == (True, 1, 0)
                assert limiter.hit(identity, 2).retry_after > 0
                limiter.reset(identity)
                assert limiter.peek(identity) == (True, 3, 0, 0)


def test_hits_at_the_same_instant_all_count(r, algorithm, clock):
    assert allowed(algorithm(r, "api", 3, 60, clock), 5) == 3


@pytest.mark.parametrize(
    ("algorithm", "second_burst"),
    [(FixedWindow, 10), (SlidingLog, 0), (SlidingCounter, 1), (TokenBucket, 2)],
)
def test_the_algorithms_differ_at_a_windows_end(r, algorithm, clock, second_burst):
    limiter = algorithm(r, "api", 10, 60, clock)
    clock.advance(54)
    assert allowed(limiter, 11) == 10
    clock.advance(12)
    assert allowed(limiter, 11) == second_burst


def test_names_and_identities_never_run_together(r, algorithm, clock):
    for name, identity in [("a:b", "c"), ("a", "b:c"), ("a", "b%3Ac"), ("a}", "b"), ("a", "}b")]:
        assert allowed(algorithm(r, name, 1, 60, clock), 2, identity) == 1


def test_a_cost_that_can_never_fit_is_refused_for_free(r, algorithm, clock):
    limiter = algorithm(r, "api", 10, 60, clock)
    assert limiter.hit("ada", 5).allowed
    for cost in (11, 100, 2**53, 10**400):
        assert limiter.hit("ada", cost)[:3] == (False, 5, None)
    assert limiter.hit("ada", 5)[:3] == (True, 0, 0)


def test_a_huge_cost_is_exact_and_takes_no_more_room(r, algorithm, clock):
    limiter = algorithm(r, "bytes", 10**15, 86_400, clock)
    assert limiter.hit("ada", 10**15 - 1).remaining == 1
    assert allowed(limiter, 2) == 1
    assert len(str(stored(r))) < 200


def test_refusals_and_peeks_change_nothing(r, algorithm, clock):
    limiter = algorithm(r, "api", 2, 60, clock)
    limiter.hit("ada", 2)
    before = stored(r)
    clock.advance(1)
    assert allowed(limiter, 3) == 0
    assert limiter.peek("grace").allowed
    assert not limiter.hit("grace", 3).allowed
    assert stored(r) == before


def test_a_decision_is_as_true_as_it_is_allowed(embedded, clock):
    limiter = FixedWindow(embedded, "api", 1, 60, clock)
    assert [bool(limiter.hit("ada")) for _ in range(2)] == [True, False]


def test_two_limits_at_once(r, clock):
    limiter = AllOf(SlidingLog(r, "api", 2, 60, clock), SlidingLog(r, "api", 1, 1, clock))
    assert [limiter.hit("ada").allowed for _ in range(2)] == [True, False]
    clock.advance(1.1)
    assert limiter.hit("ada") == (True, 0, 0, 60)
    assert limiter.hit("ada").retry_after == 58.9


def test_a_changed_limit_keeps_what_was_spent(r, algorithm, clock):
    algorithm(r, "api", 10, 60, clock).hit("ada", 8)
    assert algorithm(r, "api", 5, 60, clock).hit("ada")[:2] == (False, 0)
    assert allowed(algorithm(r, "api", 12, 60, clock), 9) == 4


def test_another_period_or_algorithm_counts_apart(r, clock):
    for algorithm in ALGORITHMS:
        for per in (60, 0.5):
            assert allowed(algorithm(r, "api", 2, per, clock), 3) == 2


def test_clocks_that_disagree_gain_nothing_by_taking_turns(r, algorithm, clock):
    behind = Clock(clock() - 90)
    fast, slow = algorithm(r, "api", 4, 60, clock), algorithm(r, "api", 4, 60, behind)
    assert sum(limiter.hit("ada").allowed for limiter in [fast, slow] * 6) == 4
    behind.advance(slow.hit("ada").retry_after)
    assert slow.hit("ada").allowed


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("cost", [1, 2, 3], ids=["allowed", "refused", "never"])
def test_a_hit_mends_a_lost_ttl(r, algorithm, cost, together):
    limiter = algorithm(r, "api", 2, 3e8)
    limiter = AllOf(limiter) if together else limiter
    limiter.hit("ada")
    (key,) = r.keys()
    assert r.persist(key)
    reset_after = limiter.hit("ada", cost).reset_after
    assert reset_after - 60 < r.ttl(key) <= 6e8 + 1


def test_a_given_clock_keeps_keys_for_a_day(r, algorithm):
    algorithm(r, "api", 2, 0.01, Clock("1999-12-31")).hit("ada")
    assert 86_300 < r.ttl(*r.keys()) <= 86_401


def test_without_a_clock_the_time_is_the_servers(real, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 0)
    before = real.time()[0]
    reset_after = FixedWindow(real, "api", 1, 3e8).hit("ada").reset_after
    assert before <= (before // 3e8 + 1) * 3e8 - reset_after <= real.time()[0] + 1


def test_the_stored_layout_stays_as_documented(r):
    for algorithm in ALGORITHMS:
        algorithm(r, "a:pi", 10, 60, Clock(61)).hit("ada", 3)
    assert stored(r) == {
        "ks:limit:{a%3Api:ada}:fixed:60000000": "61000000 3 0",
        "ks:limit:{a%3Api:ada}:log:60000000": ["61000000 0 3"],
        "ks:limit:{a%3Api:ada}:counter:60000000": "61000000 3 0",
        "ks:limit:{a%3Api:ada}:bucket:60000000": "61000000 3 0",
    }


def test_each_call_is_one_round_trip(real):
    each = [algorithm(real, "api", 1, 3e8) for algorithm in ALGORITHMS]
    for limiter in (*each, AllOf(*each)):
        limiter.peek("ada")
        for call in (limiter.hit, limiter.hit, limiter.peek, limiter.reset):
            with round_trips() as sent:
                call("ada")
            assert len(sent) == 1
