"""The class list, and whose a submission is. An id alone is never enough: the name must agree."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from helpers.classroom._marks import ClassroomError
from helpers.classroom._results.record import Attempt
from helpers.classroom._results.sheets import Sheet
from helpers.classroom._results.submissions import CANVAS, MOODLE, ParsedFilename
from helpers.classroom._text import normalized


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    #: Logins, email addresses and other ids, normalized.
    aliases: tuple[str, ...] = ()
    group: str = ""
    former_names: tuple[str, ...] = ()
    #: Canvas adds a "Test Student" to a course when an instructor tries its student view.
    is_test_student: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id != self.name else self.name

    @property
    def names(self) -> set[str]:
        """Every name and id that an instructor may use for this person, normalized."""
        last, _, first = self.name.partition(",")
        labels = [f"{name} ({self.id})" for name in (self.name, *self.former_names)]
        return {*map(normalized, (self.id, self.name, f"{first} {last}", *labels)), *self.aliases}


@dataclass(frozen=True)
class RosterMatch:
    """The people whom an attempt belongs to, or the ``problem`` that makes that uncertain."""

    filename: ParsedFilename
    people: tuple[Person, ...] = ()
    group: str = ""
    problem: str = ""

    @property
    def is_named_for_group(self) -> bool:
        return bool(self.group) and _same_letters(self.group, self.filename.name)


def with_former_names(
    people: list[Person], system: str, known: dict[str, list[str]]
) -> list[Person]:
    """Work stays with someone whose name changes. The current names are added to ``known``."""
    found = []
    for person in people:
        key = person.id
        if system != CANVAS:  # In another assignment's worksheet, this number is someone else's.
            key = " ".join([person.id, *(person.aliases or [person.name])])
        names = known.setdefault(key, [])
        if person.name not in names:
            names.append(person.name)
        found.append(replace(person, former_names=tuple(names)))
    return found


class Roster:
    def __init__(self, people: Iterable[Person] | None, source: str, groups: Sheet) -> None:
        """``people`` are those of the gradebook called ``source``, if there is one."""
        self.is_complete, self._source = people is not None, source
        self.people = {person.id: person for person in people or ()}
        #: By id, the group that groups.csv gives. One member's file counts for all of them.
        self._listed: dict[str, str] = {}
        spellings: dict[str, str] = {}
        for row in groups.rows:
            who, group = row.cells["student"], row.cells["group"]
            if not group:
                continue
            if not self.is_complete and who:
                self.people.setdefault(who, Person(who, row.cells["name"] or who))
            found = [each for each in self.people.values() if normalized(who) in each.names]
            if len(found) != 1:
                raise ClassroomError(f"{row.where}: {who!r} is no single student in {source}.")
            group = spellings.setdefault(normalized(group), group)
            if self._listed.setdefault(found[0].id, group) != group:
                raise ClassroomError(f"{row.where}: {found[0].label} is in two groups.")
            self.people[found[0].id] = replace(found[0], group=group)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in self.people.values():
            self._groups[person.group].append(person)
        self._groups.pop("", None)

    def matches(self, attempts: list[Attempt]) -> dict[Attempt, RosterMatch]:
        matches = {attempt: self._match(attempt) for attempt in attempts}
        # Moodle lets two groups have one name, and its worksheet cannot tell them apart.
        numbers = defaultdict(set)
        for attempt, match in matches.items():
            if attempt.system == MOODLE and match.is_named_for_group:
                numbers[match.group].add(match.filename.id)
        for attempt, match in matches.items():
            if match.group and len(numbers[match.group]) > 1:
                problem = f"more than one group is called {match.group}"
                matches[attempt] = RosterMatch(attempt.sender, problem=problem)
        return matches

    def _match(self, attempt: Attempt) -> RosterMatch:
        for find in (self._match_groups, self._match_people):
            found = [match for each in attempt.readings for match in find(attempt.system, each)]
            if len({match.people for match in found}) == 1:
                return found[0]
            if found:
                return RosterMatch(attempt.sender, problem=f"fits more than one in {self._source}")
        problem = self._problem(attempt) if self.is_complete else ""
        return RosterMatch(attempt.sender, problem=problem)

    def _match_groups(self, system: str, filename: ParsedFilename) -> list[RosterMatch]:
        """Canvas gives one member's id. Moodle gives the group's, which its worksheet lacks."""
        alike = [name for name in self._groups if _same_letters(name, filename.name)]
        if system == CANVAS:
            alike = [name for name in alike if filename.id in [p.id for p in self._groups[name]]]
        written = normalized(filename.name)
        exact = [name for name in alike if normalized(name.replace("_", " ")) == written]
        return [RosterMatch(filename, tuple(self._groups[name]), name) for name in exact or alike]

    def _match_people(self, system: str, filename: ParsedFilename) -> list[RosterMatch]:
        if system:
            person = self.people.get(filename.id)
            found = [person] if person and _is_name_of(person, filename.name) else []
        else:  # A plain file's stem may be any of a student's ids, but never their name.
            stem = normalized(filename.name)
            found = [p for p in self.people.values() if stem in (normalized(p.id), *p.aliases)]
        return [
            RosterMatch(filename, tuple(self._groups[person.group]), person.group)
            if person.id in self._listed
            else RosterMatch(filename, (person,))
            for person in found
        ]

    def _problem(self, attempt: Attempt) -> str:
        numbered = [self.people[each.id] for each in attempt.readings if each.id in self.people]
        others = " or ".join(person.label for person in numbered)
        if not others:
            return f"matches no student in {self._source}"
        advice = "If it is a group's, list the members with --groups"
        if attempt.system == MOODLE:
            advice = f"See that the worksheet is this assignment's. {advice}"
        return f"{self._source} has that number for {others}, a different name. {advice}"


def _words(name: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", plain.casefold()))


def _letters(name: str) -> str:
    return "".join(_words(name))


def _spellings(name: str) -> list[str]:
    """A download may have dropped the letters beyond ASCII."""
    return [name, unicodedata.normalize("NFC", name).encode("ascii", "ignore").decode()]


def _same_letters(name: str, in_download: str) -> bool:
    letters = _letters(in_download)
    return letters in map(_letters, _spellings(name)) if letters else name == in_download


def _is_name_of(person: Person, in_download: str) -> bool:
    """Words may be in any order or run together, and either side may lack a middle name."""
    theirs = _words(in_download)
    if in_download == person.id or normalized(in_download) in person.aliases:
        return True
    spellings = [each for name in {person.name, *person.former_names} for each in _spellings(name)]
    for words in filter(None, map(_words, spellings)):
        rest = "".join(theirs)
        for word in sorted(words, key=len, reverse=True):
            rest = rest.replace(word, " ", 1)
        is_all_there = rest.count(" ") == len(words) > 1
        if theirs and (not rest.strip() or is_all_there):
            return True
    return False
