"""Choosing the notebook to mark among a student's files, and reading its code and its prose."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Any

from helpers.classroom import _handout
from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._marking.program import attempted, defines
from helpers.classroom._marks import File, SubmittedWork, Unreadable
from helpers.classroom._uploads import DAMAGED_ZIP, zip_files

MAX_FILE_BYTES = 25_000_000
MAX_CODE_CHARACTERS = 1_000_000
MAX_ANSWER_CHARACTERS = 20_000
_HANDOUT_ID = re.compile(r"title$|setup$|(set|prompt|answer|check|help|why)-")
_HANDOUT_TEXT = re.compile(r"# |(check|hint)\(")


@dataclass(frozen=True, eq=False)
class SavedCell:
    is_code: bool
    source: str
    id: str
    #: The execution count of its last run, or 0.
    count: int
    #: The saved outputs, as one text. They earn nothing.
    output: str
    #: The name of the exception in those outputs, if there is one.
    error: str
    #: Pasted pictures, as data URLs by name.
    pictures: dict[str, str]


class Notebook:
    """A submitted notebook. Damaged ids, metadata and outputs cost the student nothing."""

    def __init__(self, content: bytes, assignment: Assignment) -> None:
        self._assignment = assignment
        try:
            data = json.loads(content)
        except (ValueError, RecursionError):
            raise Unreadable("is not a Jupyter notebook, or is cut short") from None
        if not isinstance(data, dict) or not isinstance(data.get("cells"), list):
            raise Unreadable("is not a Jupyter notebook: it has no cells")
        self.cells = [_cell(each) for each in data["cells"] if isinstance(each, dict)]
        #: Numbered from 1.
        self.code = dict(enumerate((cell for cell in self.cells if cell.is_code), 1))
        self.sources = {number: cell.source for number, cell in self.code.items()}
        self.counts = {number: cell.count for number, cell in self.code.items()}
        if sum(map(len, self.sources.values())) > MAX_CODE_CHARACTERS:
            raise Unreadable(f"holds over {MAX_CODE_CHARACTERS:,} characters of code")
        #: The student's version of Python, such as (3, 12), or () if it was not saved.
        self.python: tuple[int, ...] = ()
        match data.get("metadata"):
            case {"language_info": {"version": str(version)}}:
                self.python = tuple(map(int, re.findall(r"[0-9]{1,3}", version)[:2]))

    def in_execution_order(self) -> dict[int, str]:
        """The code in the order in which the student ran it, or nothing if that was top down."""
        ran = [number for number, cell in self.code.items() if cell.count]
        order = sorted(ran, key=lambda number: self.code[number].count)
        return {} if order == [*self.code] else {number: self.sources[number] for number in order}

    def without_later_versions(self, task: Task) -> dict[int, str]:
        """The code without the later cells that could replace the one in the answer cell.

        Returns nothing if there are no such cells, or if the answer cell is gone.
        """
        own = [c for c in self.code.values() if c.id == _handout.answer_cell_id(task)]
        for above, cell in pairwise(self.cells):
            if cell.is_code and f". {task.exercise.title}\n\n*" in above.source:
                own.append(cell)
        if not own:
            return {}
        later = [cell for cell in self.cells[self.cells.index(own[0]) + 1 :] if cell.is_code]
        dropped = {cell for cell in later if defines(cell.source, task.name)}
        dropped.update([cell for cell in later if _checks(cell.source, task.name)][1:])
        dropped |= self._in_written_answers().intersection(later)
        kept = {number: cell.source for number, cell in self.code.items() if cell not in dropped}
        return kept if dropped else {}

    def shows_a_pass(self, task: Task) -> bool:
        return any(re.search(rf"Passed: {re.escape(task.id)}\b", c.output) for c in self.cells)

    def mentions(self) -> int:
        """How many of the questions it has, and of the functions it defines, imports or checks."""
        code, assignment = "\n".join(self.sources.values()), self._assignment
        functions = [t for t in assignment.tasks if defines(code, t.name) or _checks(code, t.name)]
        return len(functions) + sum(map(self.has_question, assignment.questions))

    def answer(self, question: Task) -> list[SavedCell]:
        """All that was written under a question, without the handout's own text."""
        asked = "".join(_handout.question_cells(question)[0]["source"])
        cells = []
        for cell in self._under(question):
            text = cell.source.replace(asked, "").replace(_handout.BLANK_ANSWER, "").strip()
            if text or cell.pictures:
                cells.append(replace(cell, source=text))
        return cells

    def misplaced_answer(self, question: Task) -> list[SavedCell]:
        """Cells that the student added just above a question, or as text under no question."""
        has_ids = any(cell.id.startswith("prompt-") for cell in self.cells)
        placed = self._in_written_answers()
        prompt, found = self._under(question)[:1], []
        for at, cell in enumerate(self.cells):
            if has_ids:
                is_added = not _HANDOUT_ID.match(cell.id)
            else:
                near = self.cells[max(0, at - 1) : at + 1]
                is_added = not any(_handout.is_prompt(each.id, each.source) for each in near)
                is_added = is_added and not _HANDOUT_TEXT.match(cell.source)
            is_just_above = bool(prompt) and self.cells[at + 1 : at + 2] == prompt
            is_loose_text = not cell.is_code and cell not in placed
            if is_added and cell.source.strip() and (is_just_above or is_loose_text):
                found.append(cell)
        return found

    def has_question(self, question: Task) -> bool:
        return bool(self._under(question))

    def code_for(self, names: list[str]) -> str:
        """The cells that define these functions, apart from those in written answers."""
        written = self._in_written_answers()
        sources = [cell.source.strip() for cell in self.code.values() if cell not in written]
        return "\n\n\n".join(text for text in sources if any(defines(text, n) for n in names))

    def _in_written_answers(self) -> set[SavedCell]:
        return {cell for question in self._assignment.questions for cell in self._under(question)}

    def _under(self, question: Task) -> list[SavedCell]:
        """The question's own cell, and all below it as far as the next prompt."""
        prompt, blank = _handout.question_cells(question)
        heading = prompt["source"][0].strip()
        for at, cell in enumerate(self.cells):
            if cell.id in (prompt["id"], blank["id"]) or heading in cell.source.splitlines():
                below = self.cells[at + 1 :]
                return [cell, *takewhile(lambda c: not _handout.is_prompt(c.id, c.source), below)]
        return []


def text_of(cells: list[SavedCell]) -> str:
    return "\n\n".join(cell.source for cell in cells)[:MAX_ANSWER_CHARACTERS]


def picture_digests(cells: list[SavedCell]) -> list[str]:
    """A picture is an attachment, or a data URL in a text that is too long to be kept whole."""
    pictures = [url for cell in cells for url in cell.pictures.values()]
    if sum(len(cell.source) for cell in cells) > MAX_ANSWER_CHARACTERS:
        pictures += [cell.source for cell in cells]
    return [hashlib.sha256(url.encode(errors="replace")).hexdigest() for url in pictures]


def _checks(source: str, name: str) -> bool:
    return f'/{name}"' in source or f"/{name}'" in source


def _cell(data: dict[str, Any]) -> SavedCell:
    count, output = data.get("execution_count"), str(data.get("outputs"))
    error = re.search(r"'ename': '(\w+)'", output)
    pictures = {}
    if isinstance(attachments := data.get("attachments"), dict):
        for name, bundle in attachments.items():
            for kind, content in bundle.items() if isinstance(bundle, dict) else ():
                pictures[name] = f"data:{kind};base64,{_joined(content)}"
    return SavedCell(
        is_code=data.get("cell_type") == "code",
        source=_joined(data.get("source")),
        id=str(data.get("id")),
        count=count if isinstance(count, int) else 0,
        output=output,
        error=error[1] if error else "",
        pictures=pictures,
    )


def _joined(lines: object) -> str:
    return "".join(map(str, lines)) if isinstance(lines, list | str) else ""


def best_notebook(files: list[File], assignment: Assignment) -> SubmittedWork:
    """The newest of those that answer most of the assignment."""
    best, best_rank = None, (0, 0)
    count, problem = 0, "There is no file."
    for file in files:
        try:
            for content in _contents(file):
                notebook = Notebook(content, assignment)
                count += 1
                work = _as_work(file, content, notebook, assignment)
                if (rank := (work.attempted, notebook.mentions())) >= best_rank:
                    best, best_rank = work, rank
        except Unreadable as error:
            problem = f"{file.path.name} {error}."
    if best is None:
        raise Unreadable(problem)
    return replace(best, candidates=count)


def _as_work(
    file: File, content: bytes, notebook: Notebook, assignment: Assignment
) -> SubmittedWork:
    code, questions = [*notebook.sources.values()], assignment.questions
    tried = attempted(code, assignment) + sum(bool(notebook.answer(each)) for each in questions)
    answers = [notebook.answer(each) or notebook.misplaced_answer(each) for each in questions]
    written = [code, [*map(text_of, answers)], *filter(None, map(picture_digests, answers))]
    digest = hashlib.sha256(json.dumps(written).encode()).hexdigest()
    return SubmittedWork(file, content, digest, tried)


def _contents(file: File) -> Iterator[bytes]:
    """A file is known by its contents, whatever it is called. It may be a zip of the handout."""
    content = _read(file)
    if not content.startswith(b"PK\x03\x04"):
        yield content
        return
    try:
        # The archive is in memory, so there is nothing to close.
        inside = zip_files(zipfile.ZipFile(io.BytesIO(content)), "it", MAX_FILE_BYTES)
    except DAMAGED_ZIP as error:
        raise Unreadable(f"is a zip that cannot be used: {str(error).rstrip('.')}") from None
    notebooks = [each for each in inside if each.path.suffix == ".ipynb"]
    if not notebooks:
        raise Unreadable("is not a Jupyter notebook, and holds none")
    yield from map(_read, sorted(notebooks, key=lambda each: each.modified))


def _read(file: File) -> bytes:
    try:
        with file.open() as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # Each kind of compression has errors of its own.
        raise Unreadable(f"cannot be read: {error}") from None
    if len(content) > MAX_FILE_BYTES:
        raise Unreadable(f"is larger than the limit, {MAX_FILE_BYTES // 10**6} MB")
    return content
