"""Two sets may each have a function of one name. Each is then marked without the other's."""

import re
from collections.abc import Iterator
from dataclasses import replace

from helpers.classroom._assignment import Assignment, Task


def separate(assignment: Assignment, cells: list[str]) -> Iterator[tuple[Assignment, list[str]]]:
    """The parts of the assignment to mark in one process each, with the cells for that part."""
    if len({task.name for task in assignment.tasks}) == len(assignment.tasks):
        yield assignment, cells
        return
    for master in assignment.sets:
        tasks = [task for task in assignment.tasks if task.master is master]
        kept = list(cells)
        for task in tasks:
            namesakes = [other for other in assignment.tasks if other.name == task.name]
            for index in range(len(cells)):
                if _owner(namesakes, cells[index:]) not in (None, task):
                    kept[index] = ""
        yield replace(assignment, tasks=tasks), kept


def _owner(namesakes: list[Task], cells: list[str]) -> Task | None:
    """Whose answer the first cell is: by its parameters, or else by the next check below it."""
    name = namesakes[0].name
    if (parameters := _parameters(name, cells[0])) is None:
        return None
    alike = [t for t in namesakes if _parameters(name, t.master.source(name)) == parameters]
    if len(alike) == 1:
        return alike[0]
    return next((task for cell in cells for task in namesakes if task.id in cell), None)


def _parameters(name: str, source: str) -> list[str] | None:
    found = re.search(rf"^def +{name} *\(([^)]*)", source, re.MULTILINE)
    return re.findall(r"\w+", found[1]) if found else None
