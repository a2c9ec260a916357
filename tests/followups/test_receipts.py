"""Un-sharing, and a network's top N, which reads the same receipts."""

import random
from collections import Counter
from unittest.mock import patch

import pytest
import redis

from helpers.followups import Receipts, network_top
from helpers.lab import race
from helpers.trending import Entry, Share, Trending
from tests.support.round_trips import round_trips
from tests.support.stored import stored_keys

WINDOWS = (10, 100)
USERS = ["ada", "a:b", "{é}"]
ARTICLES = ["eels", 'a "b"\n:c', "{ü}"]


def build(r, clock, **options):
    board = Trending(r, "n:{1}", WINDOWS, clock, **options)
    return board, Receipts(r, "n:{1}", board, clock)


def scores(entries):
    return {entry.member: entry.score for entry in entries}


def test_boards_and_networks_follow_a_model(any_client, clock):
    board, receipts = build(any_client, clock, shards=2)
    rng, held, taken = random.Random(1), [], 0
    for number in range(70):
        user, article = rng.choice(USERS), rng.choice(ARTICLES)
        if rng.random() < 0.75:
            share = Share(f"s{number}", article, clock() + rng.choice([0, 0, 5, -9, -99, -100, 61]))
            if receipts.record(user, share) == "counted":
                held.append((user, share))
        else:
            theirs = [row for row in held if (row[0], row[1].article) == (user, article)]
            expected = sum(share.at > clock() - 100 for _, share in theirs)
            assert receipts.unshare(user, article) == expected
            held, taken = [row for row in held if row not in theirs], taken + expected
        clock.advance(rng.choice([0, 0, 1, 10]))
        window, friends = rng.choice(WINDOWS), rng.choices([*USERS, "nobody"], k=3)
        inside = [(u, s.article) for u, s in held if clock() - window < s.at <= clock()]
        assert scores(board.top(window)) == Counter(article for _, article in inside)
        votes = Counter(article for user, article in set(inside) if user in friends)
        assert scores(network_top(receipts, friends, window)) == votes
    assert taken > 5
    lasting = [key for key in stored_keys(any_client) if any_client.ttl(key) <= 86_000]
    assert [key.split(":")[1::4] for key in lasting] == [["trending", "manifest"]] * 2


def test_only_the_sharer_can_unshare_and_only_once(r, clock):
    board, receipts = build(r, clock)
    receipts.record("ada", Share("s1", "eels", clock()))
    receipts.record("ben", Share("s2", "eels", clock()))
    assert [receipts.unshare(user, "eels") for user in ["cleo", "ada", "ada"]] == [0, 1, 0]
    assert board.count(10, "eels") == 1


def test_a_redelivered_share_does_not_win_its_receipt_back(r, clock):
    board, receipts = build(r, clock, horizon=5)
    share = Share("s1", "eels", clock())
    receipts.record("ada", share)
    receipts.record("ben", Share("s2", "eels", clock()))
    receipts.unshare("ada", "eels")
    assert receipts.record("ada", share) == "duplicate"
    clock.advance(6)
    assert receipts.record("ada", share) == "duplicate"
    assert receipts.record("ben", Share("s2", "eels", share.at)) == "duplicate"
    assert receipts.unshare("ada", "eels") == 0
    assert board.count(100, "eels") == 1


@pytest.mark.parametrize("order", ["AABBAB", "ABABAB", "ABBBAA", "AAABBB"])
def test_a_double_click_takes_one_share(r, clock, order):
    board, receipts = build(r, clock)
    for user in ["ada", "ben", "cleo"]:
        receipts.record(user, Share(user, "eels", clock()))
    receipts.unshare("cleo", "eels")

    def click(client):
        return build(client, clock)[1].unshare("ada", "eels")

    assert sorted(race(r, click, click, order).results) == [0, 1]
    assert board.count(100, "eels") == 1


def test_calls_that_are_cut_short_can_be_made_again(r, clock):
    board, receipts = build(r, clock)
    share = Share("s1", "eels", clock())
    receipts.record("ben", Share("s2", "eels", clock()))
    for call, left in [
        (lambda: receipts.record("ada", share), 1),
        (lambda: receipts.unshare("ada", "eels"), 0),
    ]:
        lost = patch("helpers.followups._receipts.RECEIPT", side_effect=redis.ConnectionError)
        with lost, pytest.raises(redis.ConnectionError):
            call()
        call()
        assert board.count(100, "eels") == 1 + left
        assert receipts.recent(["ada"], 100) == {"ada": [share] * left}


def test_old_receipts_go_when_the_user_next_writes(r, clock):
    _, receipts = build(r, clock)
    for number in range(3):
        for article in ["eels", "hats"]:
            receipts.record("ada", Share(f"{article}{number}", article, clock()))
        receipts.unshare("ada", "hats")
        clock.advance(100)
    assert [r.zcard(key) for key in r.keys("ks:receipts:*:ada}:[hw]*")] == [1, 1]


def test_without_a_clock_the_server_keeps_time(any_client):
    board, receipts = build(any_client, None)
    receipts.record("ada", Share("s1", "eels", any_client.time()[0]))
    assert network_top(receipts, ["ada"], 100) == [Entry("eels", 1, 1)]
    assert (receipts.unshare("ada", "eels"), board.count(100, "eels")) == (1, 0)
    assert 0 < any_client.ttl("ks:receipts:{n%3A%7B1%7D:ada}:withdrawn") <= 160


def test_a_network_is_one_round_trip_and_reads_each_users_newest_hundred(real, clock):
    _, receipts = build(real, clock)
    receipts.record("ada", Share("first", "oldest", clock() - 1))
    for number in range(100):
        receipts.record("ada", Share(f"s{number}", "ab"[number % 2], clock()))
    friends = ["ada", *(f"u{number}" for number in range(300))]
    with round_trips() as sent:
        assert network_top(receipts, friends, 100) == [Entry("b", 1, 1), Entry("a", 1, 1)]
    assert len(sent) == 1
    assert network_top(receipts, friends, 100, 0) == network_top(receipts, [], 100) == []
