"""Finding the header, and in it the wanted columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from helpers.lab._events.cells import BadCell, plain

HEADER_SEARCH_ROWS = 100
USUAL_TIME_NAMES = ("at", "time", "timestamp", "date", "datetime")
# Each option (time, date, item, user, value), and the column names that would do for it.
Wanted = Mapping[str, Sequence[str]]
Row = tuple[int, list[str]]  # its number, and its cells


def find_header(rows: Iterable[Row], wanted: Wanted) -> Row:
    """The first row with the most wanted names. With none, the first of the widest rows."""

    def fit(row: Row) -> tuple[int, int]:
        found = sum(bool(_matches(row[1], choices)) for choices in wanted.values())
        return found, 0 if found == len(wanted) else sum(bool(cell.strip()) for cell in row[1])

    filled = (row for row in rows if plain("".join(row[1])))
    return max(islice(filled, HEADER_SEARCH_ROWS), key=fit)


def locate(names: Sequence[str], wanted: Wanted) -> dict[str, int]:
    """Each option's column. ``date`` is added if there is one that may complete the time."""
    places = {}
    for option, choices in wanted.items():
        found = _matches(names, choices)
        if option == "time" and sorted(_fold(names[each]) for each in found) == ["date", "time"]:
            places["date"], places["time"] = sorted(found, key=lambda each: _fold(names[each]))
            continue
        keyword = "time" if option == "date" else option
        if len(found) > 1:
            listed = " and ".join(repr(names[place]) for place in found)
            raise BadCell(f"{listed} could each be the {option}. Name just one with {keyword}=")
        if not found:
            listed = ", ".join(repr(name[:40]) for name in names[:30])
            raise BadCell(
                f"no column is called {' or '.join(map(repr, choices))}. "
                f"Set {keyword}= to one of the columns found: {listed}"
            )
        places[option] = found[0]
    if "date" not in places and len(wanted["time"]) == 1:
        partner = _fold(wanted["time"][0]).replace("time", "date")  # Order Time, Order Date
        for name in (partner, "date"):
            if len(found := _matches(names, [name])) == 1 and found != [places["time"]]:
                return {**places, "date": found[0]}
    return places


@lru_cache(maxsize=1024)
def _fold(name: str) -> str:
    """``Home Team``, ``home_team`` and ``homeTeam`` are one name."""
    return re.sub(r"[\s_-]", "", plain(name).casefold())


def _matches(names: Sequence[str], choices: Sequence[str]) -> list[int]:
    exact = [place for place, name in enumerate(names) if [name] == list(choices)]
    folded = set(map(_fold, choices))
    return exact or [place for place, name in enumerate(names) if _fold(name) in folded]
