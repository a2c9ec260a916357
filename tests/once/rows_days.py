"""Check-ins, visitors, the dashboard and paths."""

from datetime import UTC, datetime

from helpers.checkins import CheckIns, DenseIds
from helpers.dashboard import Dashboard
from helpers.hits import Hits, PathCounts
from helpers.visitors import Visitors
from tests.once import Write
from tests.support.stored import stored_keys

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def on_dashboard(write):
    def prepare(r):
        game = Dashboard(r, "game", clock=NOON.timestamp)
        game.checkins.mark(1)
        return lambda: write(game), game.read

    return prepare


def taking_over(kind):
    def prepare(r):
        return kind(r, "game", keep_days=3).take_over, lambda: stored_keys(r)

    return prepare


def on_numbers(write):
    def prepare(r):
        numbers = DenseIds(r, "game")
        return lambda: write(numbers), numbers.population

    return prepare


def on_paths(write):
    def prepare(r):
        paths = PathCounts(r, "site")
        paths.add("/")
        return lambda: write(paths), lambda: paths.top(5)

    return prepare


WRITES = [
    Write("CheckIns.mark", on_dashboard(lambda game: game.checkins.mark(2))),
    Write("CheckIns.mark_many", on_dashboard(lambda game: game.checkins.mark_many([1, 2, 3]))),
    Write("CheckIns.unmark", on_dashboard(lambda game: game.checkins.unmark(1))),
    Write("CheckIns.take_over", taking_over(CheckIns)),
    Write("DenseIds.assign", on_numbers(lambda numbers: numbers.assign("ada"))),
    Write("DenseIds.assign_many", on_numbers(lambda numbers: numbers.assign_many(["ada", 7]))),
    Write("Visitors.add", on_dashboard(lambda game: game.visitors.add("/", "ada"))),
    Write("Visitors.add_many", on_dashboard(lambda game: game.visitors.add_many("/", [1, 2]))),
    Write("Visitors.take_over", taking_over(Visitors)),
    Write("Dashboard.order", on_dashboard(lambda game: game.order())),
    Write("Dashboard.order with an id", on_dashboard(lambda game: game.order(order_id="A"))),
    Write("Dashboard.visit", on_dashboard(lambda game: game.visit("ada"))),
    Write("Dashboard.score", on_dashboard(lambda game: game.score("ada", 5))),
    Write("Dashboard.check_in", on_dashboard(lambda game: game.check_in(2))),
    Write("Dashboard.take_over", taking_over(Dashboard), in_steps=True),
    Write("PathCounts.add", on_paths(lambda paths: paths.add("/"))),
    Write("PathCounts.clear", on_paths(lambda paths: paths.clear())),
]
READS = {
    CheckIns: {
        *("is_marked", "count", "users", "count_active", "active", "count_inactive", "inactive"),
        *("queue_count", "history", "streak", "longest_streak", "cohorts"),
    },
    DenseIds: {"find", "external_ids", "population"},
    Visitors: {"count", "count_site", "queue_count_site"},
    Dashboard: {"read"},
    PathCounts: {"top"},
    Hits: {"init_app"},
}
