from collections import Counter

import pytest

from helpers.lab import story


@pytest.mark.parametrize(
    "stream", [story.runs, story.check_ins, story.visits, story.orders, story.shares]
)
def test_a_stream_is_repeatable_and_in_order(stream):
    events = stream(days=2)
    assert events == stream(days=2)
    times = [event.at for event in events]
    assert times
    assert times == sorted(times)


def test_a_day_of_shares_has_a_rhythm_a_burst_and_bots():
    shares = story.shares()
    assert len({share.id for share in shares}) == len(shares) == 6000

    def hour(share):
        return int(share.at - story.START.timestamp()) // 3600

    def leader(at):
        return Counter(s.article for s in shares if hour(s) == at).most_common(1)[0][0]

    busy = Counter(map(hour, shares))
    assert busy[20] > 5 * busy[2]
    assert leader(14) == "secret-level-found" != leader(13)
    pushed = leader(3)
    assert all(s.user.startswith("bot-") for s in shares if s.article == pushed)
