"""CheckIns beside a dict of sets."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta

from hypothesis import given
from hypothesis import strategies as st

from helpers.checkins import CheckIns
from helpers.checkins._bitmaps import SHARD_IDS
from tests.support.stored import stored_keys

DAYS = [date(2028, 2, 26) + timedelta(days=n) for n in range(12)]  # across a leap day
# Both sides of a byte's edge, in the first, the second and a distant shard.
IDS = [base + bit for base in (0, SHARD_IDS, 15_000 * SHARD_IDS) for bit in (0, 7, 8, 700)]

users = st.sampled_from(IDS)
days = st.sampled_from(DAYS[:5])
bounds = st.builds(lambda user, step: max(0, user + step), users, st.integers(-1, 1))
writes = st.one_of(
    st.tuples(st.just("mark"), users, days),
    st.tuples(st.just("unmark"), users, days),
    st.tuples(st.just("mark_many"), st.lists(users, max_size=20), days),
)
calendars = st.lists(st.sets(users), min_size=len(DAYS), max_size=len(DAYS))


def noon(day):
    return datetime.combine(day, time(12), UTC)


def apply(checkins, script):
    model = defaultdict(set)
    for verb, who, day in script:
        before = model[day]
        chosen = set(who) if verb == "mark_many" else {who}
        model[day] = before - chosen if verb == "unmark" else before | chosen
        assert getattr(checkins, verb)(who, noon(day)) == len(before ^ model[day])
    return model


@given(st.lists(writes, min_size=5, max_size=20), days, days, bounds, bounds)
def test_counts_and_lists_match_the_model(r, script, one, other, low, high):
    r.flushall()
    checkins = CheckIns(r, "game")
    model = apply(checkins, script)
    keys = stored_keys(r)
    first, last = sorted([one, other])
    sets = [model[day] for day in DAYS if first <= day <= last]

    assert checkins.users(one) == sorted(model[one])
    assert checkins.count(one) == len(model[one])
    for on, expected in {"any": set.union(*sets), "all": set.intersection(*sets)}.items():
        for ids in (None, range(low, high)):
            inside = sorted(user for user in expected if ids is None or user in ids)
            assert checkins.active(first, last, on=on, ids=ids) == inside
            assert checkins.count_active(first, last, on=on, ids=ids) == len(inside)
    for population in (IDS[::-2] * 2, range(low, low + 800), range(0, 800, 4)):
        absent = sorted(set(population) - set.union(*sets))
        assert checkins.inactive(population, first, last) == absent
        assert checkins.count_inactive(population, first, last) == len(absent)
    assert stored_keys(r) == keys


@given(st.lists(st.booleans(), min_size=len(DAYS), max_size=len(DAYS)), users, st.integers(0, 11))
def test_streaks_match_the_model(r, came, user, today):
    r.flushall()
    checkins = CheckIns(r, "game")
    for day, present in zip(DAYS, came, strict=True):
        checkins.mark(user if present else user + 1, noon(day))
    runs = "".join("x" if present else " " for present in came[: today + 1]).split(" ")

    assert checkins.is_marked(user, DAYS[today]) is came[today]
    assert checkins.streak(user, DAYS[today]) == len(runs[-1])
    assert checkins.longest_streak(user, DAYS[0], DAYS[today]) == max(map(len, runs))
    assert checkins.history(user, DAYS[0], DAYS[-1]) == [d for i, d in enumerate(DAYS) if came[i]]


@given(calendars, calendars, st.tuples(*[st.integers(1, 3)] * 3), st.booleans())
def test_cohorts_match_the_model(r, joiners, actives, shape, by_signup):
    r.flushall()
    cohorts, periods, span = shape
    signups, checkins = CheckIns(r, "signups", group="game"), CheckIns(r, "game")
    for day, joined, active in zip(DAYS, joiners, actives, strict=True):
        signups.mark_many(joined, noon(day))
        checkins.mark_many(active, noon(day))
    keys = stored_keys(r)

    def during(calendar, period):
        return set().union(*calendar[period * span : (period + 1) * span])

    expected = []
    for row in range(cohorts):
        members = during(joiners if by_signup else actives, row)
        retained = tuple(len(members & during(actives, row + n)) for n in range(periods))
        expected.append((DAYS[row * span], len(members), retained))
    joined = signups if by_signup else None
    assert checkins.cohorts(DAYS[0], cohorts, periods, period_days=span, joined=joined) == expected
    assert stored_keys(r) == keys
