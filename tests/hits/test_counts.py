"""The bounded sorted set, beside exact counts."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.hits import PathCounts
from tests.support.round_trips import round_trips


def test_every_call_works_on_every_client(any_client):
    counts = PathCounts(any_client, "}site{:", capacity=3)
    assert [counts.add(path) for path in ["/é", "/a", "/é", "/b"]] == [1, 1, 2, 1]
    assert counts.top(5) == ([("/é", 2, 1), ("/b", 1, 2), ("/a", 1, 2)], 0)
    any_client.script_flush()
    assert counts.add("/c") == 2
    assert counts.top(2) == ([("/é", 2, 1), ("/c", 2, 1)], 1)
    assert counts.top(0).entries == []
    counts.clear()
    assert counts.top(5) == ([], 0)


paths = st.lists(st.sampled_from("aaaaabbbcdefghij"), min_size=10, max_size=40)


@given(st.lists(st.tuples(st.integers(1, 12), paths), min_size=1, max_size=2))
def test_counts_stay_within_the_stated_error_even_if_the_capacity_changes(r, phases):
    r.flushall()
    exact = Counter()
    for capacity, batch in phases:
        counts = PathCounts(r, "site", capacity)
        for path in batch:
            counts.add(path)
        exact.update(batch)
    entries, error = counts.top(100)
    kept = {entry.member: entry.score for entry in entries}
    capacities = [capacity for capacity, _ in phases]
    assert len(kept) <= max(capacities)
    assert error <= exact.total() / min(capacities)
    assert error == 0 or len(exact) > min(capacities)
    for path, count in exact.items():
        assert count <= kept[path] <= count + error if path in kept else count <= error


def test_a_late_favourite_climbs_into_a_full_set(r):
    counts = PathCounts(r, "site", capacity=5)
    for path in "abcde" * 3:
        counts.add(path)
    for number in range(20):
        counts.add("/new")
        counts.add(f"/once/{number}")
    assert counts.top(1).entries[0].member == "/new"


def test_each_call_is_one_round_trip(real):
    counts = PathCounts(real, "site")
    counts.add("/")
    counts.top(1)
    with round_trips() as sent:
        counts.add("/")
        counts.top(1)
    assert len(sent) == 2


def test_bad_arguments_are_named_and_write_nothing(embedded):
    with pytest.raises(ValueError, match="capacity"):
        PathCounts(embedded, "site", 0)
    with pytest.raises(TypeError, match="path"):
        PathCounts(embedded, "site").add(None)
    with pytest.raises(ValueError, match="n must"):
        PathCounts(embedded, "site").top(-1)
    assert embedded.keys() == []
