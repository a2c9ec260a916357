"""The ledger. SQL numbers the awards, and Redis remembers the number it has reached.

So the outbox is simply the awards after Redis's checkpoint. SQL is never told what was
delivered, which leaves no second write for a crash to come between.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from sqlalchemy import Connection, Engine

from .._core import checks
from .._core.checks import Id
from .._core.client import REDIS_FAILURES, Client, check_client
from ..leaderboard import Leaderboard
from ._drift import Drift, find_drift
from ._journal import Award, Checkpoint, Journal
from ._mirror import BATCH, Mirror
from ._schema import check_transaction, install

DRAFT_TTL = 3_600  # clears away the work of a rebuild that was killed
log = logging.getLogger(__spec__.parent)


class Ledger:
    """Whole-number points, stored in SQL and ranked in Redis.

    Read ranks from ``board``, a ``Leaderboard``, but write only through the ledger. Making a
    ledger creates its tables if they are missing, and does not touch Redis.

    :param engine: A SQLAlchemy engine for SQLite or PostgreSQL.
    :param order: Which totals win: ``"high"`` or ``"low"``. The first award fixes it.
    :param ranks: How equal totals rank: ``"competition"``, ``"dense"`` or ``"ordinal"``.
    """

    def __init__(
        self, r: Client, engine: Engine, name: str, order: str = "high", ranks: str = "competition"
    ) -> None:
        self._r, self._engine, self._order = check_client(r), engine, order
        self._name = _sql_text("name", checks.text("name", name, max_bytes=500))
        # The prefix keeps a rebuild from replacing an ordinary board of the same name.
        self._group = f"ledger/{name}"
        self.board = Leaderboard(r, self._group, order, ranks)
        self._live = Mirror(r, self.board)
        self._order_checked = False
        install(engine)

    def award(self, member: Id, points: int, award_id: Id) -> int:
        """``record``, then ``relay``. If Redis fails, that is logged, and the award waits."""
        failure = None
        try:
            if not self._order_checked:
                self._check_order()
        except REDIS_FAILURES as error:
            failure = error
        total = self.record(member, points, award_id)
        try:
            if failure is None:
                self.relay()
        except REDIS_FAILURES as error:
            failure = error
        if failure is not None:
            log.warning("Award %r is safe in SQL, but Redis failed: %s", award_id, failure)
        return total

    def record(
        self, member: Id, points: int, award_id: Id, *, connection: Connection | None = None
    ) -> int:
        """Write an award to SQL alone, once per ``award_id``. Returns the member's total.

        Given a ``connection``, the award commits or rolls back with that transaction.
        """
        member, award_id = _sql_text("member", member), _sql_text("award_id", award_id)
        points = checks.whole("points", points, low=1 - checks.EXACT_LIMIT)
        award = (member, points, award_id, self._order, self._order_checked)
        if connection is None:
            with self._journal() as journal:
                return journal.append(*award)
        checks.instance("connection", connection, Connection, "a Connection")
        check_transaction("connection", connection)
        return Journal(connection, self._name).append(*award)

    def relay(self) -> None:
        """Put every award committed so far on the board, rebuilding it if Redis has lost it."""
        with self._journal() as journal:
            goal = journal.check_order(self._order).position
        if not self._catch_up(self._live, goal):
            self.rebuild()

    def rebuild(self) -> None:
        """Build a new board from SQL under other keys, and swap it in. Awards may continue."""
        self._check_order()
        board = Leaderboard(self._r, f"draft/{uuid4().hex}", self._order, group=self._group)
        draft = Mirror(self._r, board, DRAFT_TTL)
        try:
            with self._journal() as journal:
                reached = journal.end()
                totals = journal.totals(reached.position)
            draft.fill(totals, reached)
            with self._journal() as journal:
                goal = journal.end().position
            self._catch_up(draft, goal)
            # Writers wait for the last few awards and the swap. Otherwise the live board could
            # get ahead of the draft, and readers would see points taken back.
            with self._journal() as journal:
                journal.lock()
                reached = draft.checkpoint()
                while journal.holds(reached) and reached != journal.end():
                    _send_batch(journal, draft, reached)
                    reached = draft.checkpoint()
                draft.move_onto(self._live, at=journal.end())
                journal.mark_built()
        except BaseException:
            with suppress(*REDIS_FAILURES):
                board.clear()
            raise

    def take_over(self) -> None:
        """Make this object's ``order`` the ledger's, and rebuild the board in that order."""
        with self._journal() as journal:
            journal.change_order(self._order)
            if not journal.end().order:
                self.board.clear()
        self.rebuild()

    def drift(self) -> list[Drift]:
        """The members whose score is wrong, by name. An award on its way is not drift."""
        return find_drift(self._journal, self._live)

    def mend(self) -> list[Drift]:
        """Make the board equal to the ledger. Returns the drift that was found."""
        drift = self.drift()
        if drift:
            self.rebuild()
        else:
            self.relay()
        return drift

    def outbox(self, limit: int = BATCH) -> list[Award]:
        """The oldest ``limit`` of the awards that the board does not hold yet."""
        limit = checks.whole("limit", limit)
        reached = self._live.checkpoint()
        with self._journal() as journal:
            return journal.after(reached.position if journal.holds(reached) else 0, limit)

    def total(self, member: Id) -> int:
        """The member's total according to SQL: 0 if it has no awards."""
        with self._journal() as journal:
            return journal.total(_sql_text("member", member))

    def totals(self) -> dict[str, int]:
        """Every member's total according to SQL."""
        with self._journal() as journal:
            return journal.totals(journal.end().position)

    def _check_order(self) -> None:
        """Raise if the ledger has another order. If SQL has none recorded, ask Redis."""
        with self._journal() as journal:
            ask_redis = not journal.check_order(self._order).order and journal.was_built()
        if ask_redis:
            self._live.checkpoint()
        self._order_checked = True

    def _catch_up(self, mirror: Mirror, goal: int) -> bool:
        """Bring a board up to a position. False if it has no checkpoint in this ledger."""
        while True:
            reached = mirror.checkpoint()
            with self._journal() as journal:
                if not journal.holds(reached):
                    return False
                if reached.position >= goal:
                    return True
                _send_batch(journal, mirror, reached)

    @contextmanager
    def _journal(self) -> Iterator[Journal]:
        with self._engine.begin() as connection:
            yield Journal(connection, self._name)


def _send_batch(journal: Journal, mirror: Mirror, reached: Checkpoint) -> None:
    """Send the awards after ``reached``. If another relay got there first, Redis ignores them."""
    awards = journal.after(reached.position, BATCH)
    totals = {award.member: award.total for award in awards}
    mirror.advance(reached, journal.checkpoint(awards[-1].position), totals)


def _sql_text(argument: str, value: object) -> str:
    text = checks.identifier(argument, value)
    if "\0" in text:
        raise ValueError(f"{argument} must not hold a NUL character: PostgreSQL cannot store one")
    return text
