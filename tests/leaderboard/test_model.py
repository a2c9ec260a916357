"""Random sequences of calls give what a plain-Python board gives."""

import math

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from helpers.leaderboard import Change, Leaderboard
from tests.support.awaited import r_or_asyncio  # noqa: F401

# Few names and scores, so that they collide. One name looks like another's element.
NAMES = ["a", "ab", "B", "é", "雪 \n\0", "z", "0000000000000000a", "ffffffffffffffffa"]
names = st.sampled_from(NAMES)
values = st.sampled_from([0, 1, 1, 2, -1, 0.1, 0.2, -0.0, 1e-300, 2**53 - 1, 2**53 - 2, 1 - 2**53])
sizes = st.integers(0, 5)


class Model:
    def __init__(self, order, ties, cap):
        self.sign = 1 if order == "high" else -1
        self.ties, self.cap = ties, cap
        self.scores, self.arrivals, self.seconds, self.data = {}, {}, {}, {}
        self.events, self.writes = set(), 0

    def tie_strength(self, member):
        if self.ties == "earliest":
            return -self.arrivals[member]
        return self.second_strength(self.seconds.get(member))

    def second_strength(self, second):
        if second is None:
            return -math.inf
        return second if self.ties == "second_high" else -second

    def place(self, member):
        """Sorts best first."""
        letters = [-self.sign * byte for byte in member.encode()] + [self.sign * math.inf]
        return -self.sign * self.scores[member], -self.tie_strength(member), letters

    def entries(self, ranks):
        rows = []
        for position, member in enumerate(sorted(self.scores, key=self.place)):
            score = self.scores[member]
            better = [s for s in self.scores.values() if self.sign * s > self.sign * score]
            above = {"competition": len(better), "dense": len(set(better)), "ordinal": position}
            rows.append((member, score, above[ranks] + 1))
        return rows

    def apply(self, verb, member, value, event_id, second):
        old = self.scores.get(member)
        if (member, event_id) in self.events:
            return old or 0
        new = (old or 0) + value if verb == "add" else value
        if abs(new) >= 2**53:
            raise OverflowError
        if verb == "best" and old is not None:
            if self.sign * new < self.sign * old:
                return old
            if new == old:
                second = max(second, self.seconds.get(member), key=self.second_strength)
        self.writes += 1
        if new != old:
            self.arrivals[member] = self.writes
        if second is not None:
            self.seconds[member] = second
        if event_id:
            self.events.add((member, event_id))
        self.scores[member] = new
        return new

    def write(self, verb, changes):
        before = {name: getattr(self, name).copy() for name in ("scores", "arrivals", "seconds")}
        before["events"] = self.events.copy()
        try:
            results = [self.apply(verb, *change) for change in changes]
        except OverflowError:
            vars(self).update(before)
            return None
        for member in sorted(self.scores, key=self.place)[self.cap or len(NAMES) :]:
            self.remove(member)
        return results

    def remove(self, member):
        self.seconds.pop(member, None)
        self.data.pop(member, None)
        return self.scores.pop(member, None) is not None


class Machine(RuleBasedStateMachine):
    def __init__(self, r, **options):
        super().__init__()
        r.flushall()
        self.model = Model(**options)
        self.views = {
            ranks: Leaderboard(r, "board", ranks=ranks, **options)
            for ranks in ("competition", "dense", "ordinal")
        }
        self.board = self.views["competition"]
        self.bookmark = None

    @rule(
        verb=st.sampled_from(["set", "best", "add"]),
        rows=st.lists(
            st.tuples(names, values, st.sampled_from([None, *"vwxyz"]), st.none() | values),
            min_size=1,
            max_size=6,
        ),
    )
    def write(self, verb, rows):
        takes_second = self.model.ties.startswith("second")
        changes = [
            Change(name, value, event if verb == "add" else None, second if takes_second else None)
            for name, value, event, second in rows
        ]
        expected = self.model.write(verb, changes)
        write_many = getattr(self.board, f"{verb}_many")
        if expected is None:
            with pytest.raises(ValueError, match=r"2\*\*53"):
                write_many(changes)
        else:
            assert write_many(changes) == expected

    @rule(member=names)
    def remove(self, member):
        assert self.board.remove(member) == self.model.remove(member)

    @rule(member=names, value=st.sampled_from([0, None, "é", {"club": [1]}]))
    def set_data(self, member, value):
        assert self.board.set_data({member: value}) == (member in self.model.scores)
        if member in self.model.scores:
            self.model.data[member] = value

    @rule(ranks=st.sampled_from(["competition", "dense", "ordinal"]), me=names, size=sizes)
    def read(self, ranks, me, size):
        board, everyone = self.views[ranks], self.model.entries(ranks)
        assert board.page(2, size) == everyone[size : 2 * size]
        assert board.among(NAMES) == everyone
        assert board.second(me) == self.model.seconds.get(me)
        assert board.data(NAMES) == self.model.data
        if me not in self.model.scores:
            assert (board.around(me, size), board.percentile(me)) == ([], None)
            return
        position = [row[0] for row in everyone].index(me)
        first = max(0, min(position - (size - 1) // 2, len(everyone) - size))
        assert board.around(me, size) == everyone[first : first + size]
        no_better = [row for row in everyone[:position] if row[1] == everyone[position][1]]
        no_better += everyone[position:]
        assert board.percentile(me) == 100 * len(no_better) / len(everyone)

    @rule(one_end=values, other_end=values | st.sampled_from([-math.inf, math.inf]), size=sizes)
    def read_a_score_range(self, one_end, other_end, size):
        low, high = sorted([one_end, other_end])
        inside = [row for row in self.model.entries("competition") if low <= row[1] <= high]
        assert self.board.between(low, high) == inside
        assert self.board.between(low, high, 2, size) == inside[size : 2 * size]
        assert self.board.count_between(low, high) == len(inside)

    @rule(size=st.integers(1, 2))
    def follow_the_cursor(self, size):
        cursor, place = self.bookmark or (None, ())
        rest = [row for row in self.model.entries("dense") if self.model.place(row[0]) > place]
        page = self.views["dense"].after(cursor, size)
        assert page.entries == rest[:size]
        assert (page.cursor is None) == (len(rest) <= size)
        self.bookmark = page.cursor and (page.cursor, self.model.place(page.entries[-1].member))

    @invariant()
    def whole_board(self):
        assert self.views["dense"].top(10) == self.model.entries("dense")
        assert len(self.board) == len(self.model.scores)


@pytest.mark.parametrize(
    ("order", "ties", "cap"),
    [
        ("high", "member", None),
        ("low", "member", 4),
        ("high", "earliest", 4),
        ("low", "earliest", None),
        ("high", "second_low", None),
        ("high", "second_high", 4),
        ("low", "second_low", 4),
        ("low", "second_high", None),
    ],
)
def test_the_board_matches_the_model(r, order, ties, cap):
    run_state_machine_as_test(
        lambda: Machine(r, order=order, ties=ties, cap=cap),
        settings=settings(max_examples=8, stateful_step_count=35),
    )
