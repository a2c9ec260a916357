"""Cutting a lesson into slides: code and pictures on the screen, and prose in the notes."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from helpers.practice._authoring import turn_masters

# A fold, a fenced block, or a paragraph.
_BLOCK = re.compile(r"<details>.*?</details>|```.*?```|\S.*?(?=\n\n|\Z)", re.DOTALL)
_LINK_TO_A_NOTEBOOK = re.compile(r"\[([^]]+)\]\((?!https?:)[^)]+\)")
_FOR_READERS_ONLY = ("**Sitting ", "This is a good place to stop")


@dataclass
class Slide:
    heading: str
    shown: list[NotebookNode]
    notes: list[str] = field(default_factory=list)


class _Cutter:
    def __init__(self, number: str) -> None:
        self.slides: list[Slide] = []
        self._number, self._heading = number, ""
        #: Prose that waits for the cell which it introduces.
        self._prose: list[str] = []
        #: Questions that wait, by name, so that each comes just before its answer.
        self._questions: dict[str, Slide] = {}

    def read_prose(self, source: str) -> None:
        for block in _BLOCK.findall(_LINK_TO_A_NOTEBOOK.sub(r"\1", source)):
            if block.startswith("#"):
                self.close_section()
                self._heading = block.lstrip("# ")
                if block.startswith("# "):
                    self.slides.append(Slide("", [new_markdown_cell(block)]))
            elif block.startswith("<details>"):
                why = re.sub(r"<summary>.*?</summary>|</?details>", "", block)
                self.slides[-1].notes.append(why.strip())
            elif block.startswith(("|", "```", "- ", "1. ")):
                self._add(new_markdown_cell(block))
            elif not block.startswith(_FOR_READERS_ONLY):
                self._prose.append(block)

    def read_code(self, cell: NotebookNode) -> None:
        tags = cell.metadata.get("tags", [])
        asked = re.search(r"(\w+) = predict\(", cell.source)
        revealed = re.search(r"(\w+)\.reveal\(", cell.source)
        if "sitting" in tags:
            self.close_section()
        elif "your-turn" in tags:
            self._add_turn(cell.source)
        elif asked:
            self._add(*_code(cell.source[: asked.start()], cell.outputs))
            self._questions[asked[1]] = self.slides.pop()
        elif revealed:
            self.slides.append(self._questions.pop(revealed[1]))
            experiment = cell.source[: cell.source.rfind("\n", 0, revealed.start()) + 1]
            self._add(*_code(experiment, cell.outputs))
        elif listing := _form(cell.outputs, "text/markdown"):
            for part in listing.removeprefix("```python\n").removesuffix("\n```").split("\n\n\n"):
                self._add(*_code(part, []))
        else:
            is_picture = re.search("<img|still picture", _form(cell.outputs, "text/html"))
            self._add(*_code("" if is_picture else cell.source, cell.outputs))

    def close_section(self) -> None:
        """Prose that introduces no cell remarks on the slide before, or is a section of its own."""
        if self._prose and self.slides[-1].heading not in ("", self._heading):
            self._add(new_markdown_cell(self._prose[0]))
        elif self._prose:
            self.slides[-1].notes += self._prose
        self._prose = []

    def _add(self, *shown: NotebookNode) -> None:
        self.slides.append(Slide(self._heading, list(shown), self._prose))
        self._prose = []

    def _add_turn(self, source: str) -> None:
        master = turn_masters()[self._number]
        name = source.rpartition("/")[2].removesuffix('")')
        turn = master.exercise(name)
        begins = max(n for n, text in enumerate(self._prose) if n == 0 or "Your turn" in text)
        prompt = new_markdown_cell("\n\n".join(self._prose[begins:]))
        self._prose = [*self._prose[:begins], *(f"Hint: {hint}" for hint in turn.hints)]
        self._add(prompt, *_code(master.source(name), []))
        self._prose = [master.reasoning(name)]
        solution = _code(master.source(name, turn._solution), [])
        self._add(new_markdown_cell("**One answer**"), *solution)


def deck(lesson: NotebookNode, number: str) -> NotebookNode:
    """A notebook whose cells are marked as nbconvert's slide export wants them."""
    cutter = _Cutter(number)
    for cell in lesson.cells:
        if cell.cell_type == "markdown":
            cutter.read_prose(cell.source)
        else:
            cutter.read_code(cell)
    cutter.close_section()
    cells = []
    for slide in cutter.slides:
        heading = [new_markdown_cell(f"## {slide.heading}")] if slide.heading else []
        first, *rest = heading + slide.shown
        notes = new_markdown_cell("\n\n".join(slide.notes))
        first.metadata["slideshow"] = {"slide_type": "slide"}
        notes.metadata["slideshow"] = {"slide_type": "notes"}
        cells += [first, *rest, notes]
    return new_notebook(cells=cells, metadata=lesson.metadata)


def _form(outputs: list[NotebookNode], kind: str) -> str:
    return "".join(output.get("data", {}).get(kind, "") for output in outputs)


def _code(source: str, outputs: list[NotebookNode]) -> list[NotebookNode]:
    """The cell for a slide, with folds open and widgets as their still pictures."""
    shown = []
    for output in outputs:
        if html := _form([output], "text/html"):
            html = re.sub(r"<em>\(a still picture.*?</em>", "", html)
            data = {"text/html": html.replace("<details ", "<details open ")}
            shown.append(new_output("display_data", data))
        else:
            shown.append(output)
    cell = new_code_cell(source.strip(), outputs=shown)
    cell.metadata["transient"] = {"remove_source": not cell.source}
    return [cell]
