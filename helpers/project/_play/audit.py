"""Comparing the service's scores with what the players were told."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from helpers.project._steps import Request


class Audit:
    """An acknowledged award must count once. An unanswered one may count once or not at all."""

    def __init__(self) -> None:
        self.acknowledged = 0
        self.earned: Counter[str] = Counter()
        #: By id.
        self.unanswered: dict[str, Request] = {}
        #: The fault that a player's awards have met since their score was last compared.
        self.faults: dict[str, str] = {}
        #: Each player's points too many, or if negative, too few.
        self._errors: dict[str, int] = {}
        #: "doubled", or the fault under which points were lost, which may be "none".
        self._findings: set[str] = set()

    def note(self, award: Request, is_acknowledged: bool) -> None:
        self.unanswered[award.fields["id"]] = award
        if is_acknowledged:
            del self.unanswered[award.fields["id"]]
            self.acknowledged += 1
            self.earned[award.fields["player"]] += award.fields["points"]

    def in_doubt(self) -> Counter[str]:
        points: Counter[str] = Counter()
        for award in self.unanswered.values():
            points[award.fields["player"]] += award.fields["points"]
        return points

    def compare(self, scores: Mapping[str, int]) -> list[str]:
        """Returns the players whose awards met a button's fault, and have now all been answered."""
        waiting, settled = self.in_doubt(), []
        for player, earned in self.earned.items():
            before = self._errors.get(player, 0)
            change = scores.get(player, 0) - earned - before
            if player in waiting and change > 0:
                change = max(change - waiting[player], 0)
            self._errors[player] = before + change
            if self._errors[player] * change > 0:
                self._findings.add("doubled" if change > 0 else self.faults.get(player, "none"))
            if player not in waiting and self.faults.pop(player, "outage") != "outage":
                settled.append(player)
        return settled

    def report(self) -> dict[str, Any]:
        errors = sorted(self._errors.items(), key=lambda row: -abs(row[1]))
        return {
            "acknowledged": self.acknowledged,
            "unanswered": len(self.unanswered),
            "lost": -sum(error for _, error in errors if error < 0),
            "doubled": sum(error for _, error in errors if error > 0),
            "errors": [[name, self.earned[name], error] for name, error in errors if error],
            # If points are lost with no fault, a loss during a fault says nothing more.
            "findings": ["none"] if "none" in self._findings else sorted(self._findings),
        }
