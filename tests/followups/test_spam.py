"""The spam filter: its rules, and how well they find the story's bots."""

import random
from collections import Counter
from pathlib import Path

import pytest

from helpers.followups import SpamFilter
from helpers.lab import race, story
from helpers.trending import Share
from tests.support.stored import stored_keys


def test_verdicts_follow_a_model_and_never_change(any_client):
    spam = SpamFilter(any_client, "n:{1}", pace=2, per=10, repeats=2)
    rng, judged, now = random.Random(2), [], 0
    for number in range(80):
        now += rng.choice([0, 1, 9, 10, 21_600])
        user = rng.choice(["ada", "a:{b}"])
        share = Share(f"s:{number}", rng.choice(["a:b", "a%3Ab", "é\n"]), now - rng.choice([0, 10]))
        past = [(s.article, abs(s.at - share.at)) for u, s, _ in judged if u == user]
        fast = sum(apart < 10 for _, apart in past) >= 2
        again = sum(apart < 86_400 for article, apart in past if article == share.article) >= 2
        judged.append((user, share, "too fast" if fast else "repeat" if again else "ok"))
        assert spam.judge(user, share) == judged[-1][2]
    assert {verdict for _, _, verdict in judged} == {"ok", "too fast", "repeat"}
    assert all(spam.judge(user, share) == verdict for user, share, verdict in judged)
    assert all(86_000 < any_client.ttl(key) <= 86_400 for key in stored_keys(any_client))


def test_a_flood_is_refused_and_leaves_a_short_history(real):
    spam = SpamFilter(real, "news")
    verdicts = Counter(spam.judge("ada", Share(f"s{n}", f"a{n}", 1000)) for n in range(300))
    assert verdicts == {"ok": 5, "too fast": 295}
    assert real.llen("ks:spam:{news:ada}") == 200


def test_two_shares_at_once_cannot_both_take_the_last_place(r):
    def send(share_id):
        share = Share(share_id, "eels", 0)
        return lambda client: SpamFilter(client, "news", pace=1).judge("ada", share)

    assert sorted(race(r, send("s1"), send("s2"), "ABAB").results) == ["ok", "too fast"]


@pytest.mark.parametrize(("day", "label"), [(0, "First"), (1, "Second")])
def test_the_docs_give_the_precision_and_recall_on_the_storys_bots(embedded, day, label):
    """The filter sees only aliases, in order of appearance."""
    spam, aliases, tally = SpamFilter(embedded, "news"), {}, Counter()
    start = story.START.timestamp() + day * 86_400
    for event in story.shares(days=day + 1):
        if event.at >= start:
            alias = aliases.setdefault(event.user, f"user{len(aliases)}")
            refused = spam.judge(alias, Share(*event[:3])) != "ok"
            tally[event.user.startswith("bot-"), refused] += 1
    caught, missed, wronged = tally[True, True], tally[True, False], tally[False, True]
    precision, recall = caught / (caught + wronged), caught / (caught + missed)
    row = f"| {label} | {caught} | {missed} | {wronged} | {precision:.0%} | {recall:.0%} |"
    page = Path(__file__).parents[2] / "docs" / "performance.md"
    assert row in page.read_text(encoding="utf-8").splitlines()


def test_a_crowd_of_accounts_that_share_once_each_is_missed(embedded):
    spam = SpamFilter(embedded, "news")
    assert {spam.judge(f"u{n}", Share(f"s{n}", "free-gold", 0)) for n in range(50)} == {"ok"}
