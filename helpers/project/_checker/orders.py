"""Whether some order of overlapping requests explains their answers: a test of linearizability."""

from collections.abc import Sequence
from copy import deepcopy

from helpers.project._checker.answers import HttpCall, difference
from helpers.project._model import Game
from helpers.project._result import NAMES


def possible_games(
    games: Sequence[Game], calls: Sequence[HttpCall], now: int
) -> tuple[list[Game], list[str]]:
    """The states that these answers can lead to, and what is wrong with each other order.

    The first call overlaps all the others, which came one after another.
    """
    possible, complaints = [], []
    first, *rest = calls
    for before in games:
        for order in ([*rest[:at], first, *rest[at:]] for at in range(len(calls))):
            game = deepcopy(before) if rest else before
            rights = [(call, game.answer(call.request, now)) for call in order]
            wrong = [
                f"at {NAMES[call.request.worker]}, {found}" if rest else found
                for call, right in rights
                if call.answer and (found := difference(call.answer, right))
            ]
            if wrong:
                complaints.append(wrong[0])
            elif game not in possible:
                possible.append(game)
    return possible, complaints


def why_impossible(calls: Sequence[HttpCall], complaints: list[str], is_cut_off: bool) -> str:
    route, reasons = calls[0].request.route, "; or ".join(dict.fromkeys(complaints))
    if len(calls) == 1:
        return f"{route}: {reasons}{' (or 503)' if is_cut_off else ''}."
    if len(calls) == 2:
        return (
            f"Whichever of the two requests came first, these answers cannot be right: {reasons}."
        )
    return (
        f"{route} overlapped {len(calls) - 1} other requests, and no order of them gives these "
        f"answers. If it came last: {complaints[-1]}."
    )


def in_fitting_order(game: Game, calls: Sequence[HttpCall], now: int) -> list[HttpCall]:
    """For copies of one write and one read. Any copy that has the right answer can be next.

    Reads are tried first, because after a write their answer may never be right again.
    """
    game, ordered = deepcopy(game), []
    waiting = sorted(calls, key=lambda call: not call.request.is_read)

    def fits(call: HttpCall) -> bool:
        right = deepcopy(game).answer(call.request, now)
        return call.answer is not None and not difference(call.answer, right)

    while waiting:
        ordered.append(next(filter(fits, waiting), waiting[-1]))
        waiting.remove(ordered[-1])
        game.answer(ordered[-1].request, now)
    return ordered
