"""Merging boards in small steps. One ZUNIONSTORE would stop the server until it had finished."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from helpers._core import checks
from helpers._core.client import as_text
from helpers.leaderboard._data import read_data, write_data
from helpers.leaderboard._store import MAX_BATCH, Row, Store


def merge(target: Store, sources: Sequence[Store], how: str, draft: Store) -> None:
    if not sources:
        raise ValueError("sources must hold at least one board")
    if len({source.keys for source in sources}) < len(sources):
        raise ValueError("sources must not hold a board twice")
    for source in sources:
        source.look_up([])  # refuses a board that was opened with the wrong options
    seen: set[str] = set()
    try:
        for source in sources:
            unseen = (member for member in _members(source) if member not in seen)
            while members := list(dict.fromkeys(islice(unseen, MAX_BATCH))):
                seen.update(members)
                draft.write("set", _combined_rows(sources, members, how))
                write_data(draft, _combined_data(sources, members))
        if draft.r.exists(draft.keys.meta):
            draft.move_onto(target)
        else:
            target.clear()
    finally:
        draft.clear()


def _members(store: Store) -> Iterator[str]:
    """Everyone who stays on the board during the scan, even if they move. Some repeat."""
    if store.ties == "member":
        pairs = store.r.zscan_iter(store.keys.scores, count=MAX_BATCH)
    else:  # a move changes the element's prefix, and ZSCAN could then miss it
        pairs = store.r.hscan_iter(store.keys.prefixes, count=MAX_BATCH)
    return (as_text(member) for member, _ in pairs)


def _combined_rows(sources: Sequence[Store], members: list[str], how: str) -> list[Row]:
    places = defaultdict(list)
    for source in sources:
        for entry, prefix in source.look_up(members):
            places[entry.member].append((entry.score, prefix))

    better, worse = (max, min) if sources[0].order == "high" else (min, max)
    # A total is reached when the last of its parts is.
    tie_break = worse if sources[0].ties == "earliest" else better
    rows: list[Row] = []
    for member, found in places.items():
        if how == "best":
            score, prefix = better(found)
        else:
            scores, prefixes = zip(*found, strict=True)
            score = checks.number(f"the sum for {member!r}", sum(scores))
            prefix = tie_break(prefixes)
        rows.append((member, score, "", prefix))
    return rows


def _combined_data(sources: Sequence[Store], members: list[str]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for source in sources:
        data |= read_data(source, members)
    return data
