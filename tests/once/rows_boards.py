"""The writes of the leaderboards, the limiters and the ledger."""

from sqlalchemy import create_engine

from helpers import ratelimit
from helpers.leaderboard import Leaderboard, Seasons
from helpers.ledger import Ledger
from tests.once import Write
from tests.support.limiter_worker import ALGORITHMS


def clock():
    return 1_772_452_800


def on_a_board(method, write):
    def prepare(r):
        board, other = (Leaderboard(r, name, group="game") for name in ("board", "other"))
        board.set_many({"ada": 5, "bo": 3})
        other.set_many({"bo": 1, "cy": 2})
        return lambda: write(board, other), lambda: (
            board.top(9),
            board.data(["ada"]),
            other.top(9),
        )

    return Write(f"Leaderboard.{method}", prepare)


def take_over(r):
    Seasons(r, "cup", clock=clock).board().add("ada", 1)
    seasons = Seasons(r, "cup", keep_days=None, clock=clock)
    return seasons.take_over, lambda: r.get("ks:board:{cup}:cup:week:seasons")


def on_a_limiter(kind, method):
    def prepare(r):
        if kind is ratelimit.AllOf:
            limiter = kind(*(each(r, "gifts", 5, 60, clock) for each in ALGORITHMS))
        else:
            limiter = kind(r, "gifts", 5, 60, clock)
        limiter.hit("ada")
        return lambda: getattr(limiter, method)("ada"), lambda: limiter.peek("ada")

    return Write(f"{kind.__name__}.{method}", prepare)


def on_a_ledger(method, write, order="high"):
    def prepare(r):
        engine = create_engine("sqlite://")
        first = Ledger(r, engine, "karma")
        first.award("ada", 5, "first")
        first.record("bo", 3, "waiting")
        ledger = Ledger(r, engine, "karma", order)

        def look():
            if method == "award":  # it says what SQL holds, and leaves the rest to a relay
                ledger.relay()
            return ledger.totals(), r.zrange(ledger.board.key, 0, -1, withscores=True)

        return lambda: write(ledger), look

    return Write(f"Ledger.{method}", prepare)


LIMITERS = (*ALGORITHMS, ratelimit.AllOf)
WRITES = [
    on_a_board("set", lambda board, _: board.set("ada", 1)),
    on_a_board("best", lambda board, _: board.best("ada", 9)),
    on_a_board("add", lambda board, _: board.add("ada", 50)),
    on_a_board("add with an id", lambda board, _: board.add("ada", 50, "goal")),
    on_a_board("set_many", lambda board, _: board.set_many({"ada": 1, "cy": 2})),
    on_a_board("best_many", lambda board, _: board.best_many({"ada": 1, "cy": 2})),
    on_a_board("add_many", lambda board, _: board.add_many({"ada": 1, "cy": 2})),
    on_a_board("remove", lambda board, _: board.remove("ada")),
    on_a_board("set_data", lambda board, _: board.set_data({"ada": 1})),
    on_a_board("replace", lambda board, other: board.replace(other)),
    on_a_board("merge", lambda board, other: board.merge([other])),
    on_a_board("clear", lambda board, _: board.clear()),
    Write("Seasons.take_over", take_over),
    *(on_a_limiter(kind, method) for kind in LIMITERS for method in ("hit", "reset")),
    on_a_ledger("award", lambda ledger: ledger.award("ada", 2, "second")),
    on_a_ledger("record", lambda ledger: ledger.record("ada", 2, "second")),
    on_a_ledger("relay", Ledger.relay),
    on_a_ledger("rebuild", Ledger.rebuild),
    on_a_ledger("mend", Ledger.mend),
    on_a_ledger("take_over", Ledger.take_over, "low"),
]
READS = {
    Leaderboard: {
        *("entry", "size", "top", "page", "around", "among", "after", "between", "count_between"),
        *("percentile", "second", "queue_top", "data", "draft"),
    },
    Seasons: {"board", "label"},
    ratelimit.Limiter: {"hit", "peek", "reset"},  # abstract: its five kinds have the rows
    **{kind: {"peek"} for kind in LIMITERS},
    Ledger: {"drift", "outbox", "total", "totals"},
}
