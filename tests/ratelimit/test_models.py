"""Every field of every decision equals a plain-Python model's."""

import random

from hypothesis import given
from hypothesis import strategies as st

from helpers.lab import Clock
from helpers.ratelimit import AllOf, SlidingLog
from tests.support.awaited import r_or_asyncio  # noqa: F401
from tests.support.limiter_models import MODELS, decide, wait_for_more

START = 1_772_409_600_000_000
limits = st.integers(1, 12) | st.sampled_from([1000, 10**12 + 39, 10**15])
periods = st.sampled_from([1_000, 333_333, 1_000_000, 60_000_000, 31_536_000_000_000])
seeds = st.integers(0, 2**32)


def next_step(rng, limit, per):
    """A move of the clock (often none, sometimes back, sometimes to an edge) and a cost."""
    move = rng.choice([0, 0, 1, per // 7, rng.randrange(per), per - 1, per, -per // 3, 2 * per])
    cost = rng.choice([1, 1, limit // 3 + 1, rng.randint(1, limit), limit, limit + 1])
    return move, cost


@given(limit=limits, other_limit=limits, per=periods, seed=seeds)
def test_each_algorithm_matches_its_model(r, algorithm, limit, other_limit, per, seed):
    r.flushall()
    rng, now, model = random.Random(seed), START, MODELS[algorithm](limit, per)
    for _ in range(16):
        if rng.random() < 0.15:
            model.limit = rng.choice([limit, other_limit])
        move, cost = next_step(rng, model.limit, per)
        now, spend = now + move, rng.random() < 0.85
        limiter = algorithm(r, "api", model.limit, per / 1e6, Clock(now / 1e6))
        decision = limiter.hit("ada", cost) if spend else limiter.peek("ada", cost)
        assert decision == decide([model], now, cost, spend)
        assert decision.more_after == wait_for_more([model], now)


rules = st.tuples(st.sampled_from(list(MODELS)), st.sampled_from([10**6, 7 * 10**6]), limits)


@given(st.lists(rules, min_size=1, max_size=3, unique_by=lambda rule: rule[:2]), seeds)
def test_several_limits_match_their_models(r, rules, seed):
    r.flushall()
    rng, now = random.Random(seed), START
    models = [MODELS[algorithm](limit, per) for algorithm, per, limit in rules]
    for _ in range(10):
        move, cost = next_step(rng, min(model.limit for model in models), 10**6)
        now, spend = now + move, rng.random() < 0.85
        clock = Clock(now / 1e6)
        limiter = AllOf(*(kind(r, "api", limit, per / 1e6, clock) for kind, per, limit in rules))
        decision = limiter.hit("ada", cost) if spend else limiter.peek("ada", cost)
        assert decision == decide(models, now, cost, spend)
        assert decision.more_after == wait_for_more(models, now)


def test_a_long_log_matches_its_model_as_its_total_wraps_round(r):
    rng, now, limit = random.Random(1), START, 10**15
    model = MODELS[SlidingLog](limit, 10**6)
    for _ in range(400):
        now += rng.choice([0, 20_000, 50_000, 700_000 * (rng.random() < 0.1)])
        cost = rng.randint(1, limit // rng.choice([1, 15, 15, 15, 15]))
        decision = SlidingLog(r, "api", limit, 1, Clock(now / 1e6)).hit("ada", cost)
        assert decision == decide([model], now, cost, True)
    assert sum(cost for _, cost in model.hits) > 2**53
    assert r.llen(*r.keys()) == sum(time > model.hits[-1][0] - 10**6 for time, _ in model.hits)


@given(
    start=st.floats(-3e9, 7e9) | st.integers(0, 99).map(lambda n: 1_772_409_600.0000005 + n / 1e6),
    per=st.floats(0.01, 1e5),
    limit=st.integers(1, 1000),
    pause=st.floats(0, 0.4),
)
def test_waits_are_true_in_floating_point(r, algorithm, start, per, limit, pause):
    r.flushall()

    def at(moment):
        return algorithm(r, "api", limit, per, Clock(moment))

    assert at(start).hit("ada", limit).allowed
    now, cost = start + pause * per, limit // 2 + 1
    decision = at(now).peek("ada", cost)
    assert at(now + decision.retry_after).peek("ada", cost).allowed
    assert at(now + decision.reset_after).peek("ada").remaining == limit
    if not decision.allowed:
        assert not at(now + decision.retry_after - 3e-6).peek("ada", cost).allowed
        assert at(now + decision.reset_after - 3e-6).peek("ada").remaining < limit


def test_a_wait_is_true_from_between_two_microseconds(embedded):
    for step in range(40):
        clock = Clock(1_772_409_600 + step * 2**-22)  # each float that there is, in turn
        limiter = SlidingLog(embedded, f"api{step}", 1, 0.123457, clock)
        limiter.hit("ada")
        clock.advance(limiter.hit("ada").retry_after)
        assert limiter.hit("ada").allowed
