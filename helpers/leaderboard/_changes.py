"""One write to a board, and the checks that writes and lists of members must pass."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from helpers._core import checks
from helpers._core.batches import batch
from helpers.leaderboard._store import MAX_BATCH, Row, Store
from helpers.leaderboard._ties import SECOND_FIELD, to_prefix


class Change(NamedTuple):
    """One row of a bulk write. ``value`` is the score, or for ``add_many`` the points."""

    member: str
    value: float
    event_id: str | None = None
    second: float | None = None


Changes: TypeAlias = Mapping[str, float] | Iterable[tuple[Any, ...]]


def checked_rows(store: Store, verb: str, changes: Changes) -> list[Row]:
    rows = changes.items() if isinstance(changes, Mapping) else changes
    if not isinstance(rows, Iterable):
        raise TypeError(f"changes must be a mapping or an iterable, not {type(rows).__name__}")
    return [_checked_row(store, verb, row) for row in rows]


def _checked_row(store: Store, verb: str, row: object) -> Row:
    if not isinstance(row, tuple | list) or not 2 <= len(row) <= len(Change._fields):
        raise TypeError(f"changes must hold (member, value) pairs or Change rows, not {row!r:.60}")
    member, value, event_id, second = Change(*row)
    if event_id is not None and verb != "add":
        raise ValueError(f"event_id is for add, not {verb}")
    if second is not None and store.ties not in SECOND_FIELD:
        raise ValueError(f"second needs ties='second_high' or 'second_low', not {store.ties!r}")
    prefix = ""
    if second is not None:
        prefix = to_prefix(checks.number("second", second), store.order, store.ties)
    return (
        checks.text("member", member),
        checks.number("points" if verb == "add" else "score", value),
        "" if event_id is None else checks.text("event_id", event_id),
        prefix,
    )


def checked_members(members: Iterable[str]) -> list[str]:
    """The members in their order, each once."""
    listed = [checks.text("member", member) for member in batch("members", members, MAX_BATCH)]
    return list(dict.fromkeys(listed))
