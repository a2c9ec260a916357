"""What the instructor reads: grades.csv, the lists of what needs attention, and the report."""

import csv
import io
from collections import Counter
from statistics import mean, median

from helpers.classroom._assignment import Assignment
from helpers.classroom._batch import Result
from helpers.classroom._feedback import render
from helpers.classroom._text import printable, spreadsheet_text

MAX_MISTAKES = 15
#: A heading, and a line for each student under it.
Attention = dict[str, list[str]]


def grades_csv(assignment: Assignment, results: list[Result]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    exercises = [task.id for task in assignment.tasks]
    details = ["id", "late", "flags", "reason", "file", "feedback"]
    rows: list[list[object]] = [["student", "score", "max_score", "status", *exercises, *details]]
    for result in results:
        who = result.submission
        row = [who.student, result.score, assignment.max_score, result.outcome, *result.points]
        row += [who.id, "late" * who.late, "; ".join(result.flags), result.reason, result.file]
        rows.append([*row, f"feedback/{result.page}.html"])
    for cells in rows:
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in cells)
    # Excel garbles accents without a byte order mark, and simple scripts trip over one.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def label(result: Result) -> str:
    who = result.submission
    return f"{who.student} ({who.id})" if who.id else who.student


def needing_attention(results: list[Result], from_gradebook: Attention) -> Attention:
    lists = {
        "No mark": [f"{label(r)}: {r.outcome}. {r.reason}" for r in results if r.score is None],
        "Flagged": [f"{label(r)}: {'; '.join(r.flags)}" for r in results if r.flags],
        "Duplicate": [
            f"{label(r)}: {r.notebooks} notebooks, of which {r.file} was marked"
            for r in results
            if r.notebooks > 1
        ],
        "Late": [label(r) for r in results if r.submission.late],
    }
    for heading, lines in from_gradebook.items():
        lists[heading] = [*lists.get(heading, []), *lines]
    return {heading: list(map(printable, lines)) for heading, lines in lists.items() if lines}


def report_page(assignment: Assignment, results: list[Result], attention: Attention) -> bytes:
    marked = [result for result in results if result.score is not None]
    scores = [result.score or 0 for result in marked]
    exercises, mistakes = [], Counter[tuple[str, str]]()
    for index, task in enumerate(assignment.tasks):
        passed = sum(bool(result.points[index]) for result in marked)
        made = Counter(result.mistakes[index] for result in marked if not result.points[index])
        untried = made.pop("not attempted", 0)
        exercises.append((task, passed, made.total(), untried))
        mistakes.update({(task.id, mistake): count for mistake, count in made.items()})
    exercises.sort(key=lambda row: row[1])
    common = mistakes.most_common(MAX_MISTAKES)
    passes = {task.id: passed for task, passed, _, _ in exercises}
    return render(
        "report.html",
        assignment=assignment,
        results=results,
        label=label,
        marked=len(marked),
        averages=(mean(scores), median(scores)) if scores else None,
        attention=attention,
        exercises=exercises,
        mistakes=common,
        plots=_plots(assignment.max_score, scores, passes, common) if scores else {},
    )


def _plots(
    max_score: int,
    scores: list[int],
    passes: dict[str, int],
    common: list[tuple[tuple[str, str], int]],
) -> dict[str, str]:
    from helpers.lab import plots  # Slow to import, so only once grading is over.

    def ranking(title: str, xlabel: str, bars: list[tuple[str, int]]) -> str:
        axes = plots.canvas(title, xlabel, "", height=1.2 + 0.3 * len(bars))
        names = [name if len(name) <= 56 else f"{name[:55]}…" for name, _ in bars]
        axes.bar_label(axes.barh(range(len(bars)), [count for _, count in bars]), padding=3)
        axes.set_yticks(range(len(bars)), names, parse_math=False)
        axes.set_xlim(0, 1.08 * max(1, *(count for _, count in bars)))
        axes.locator_params(axis="x", integer=True)
        axes.invert_yaxis()
        axes.grid(visible=False)
        return plots.Picture(axes, f"{title}. The table below has the figures.")._repr_html_()

    title = f"The median score is {median(scores):g} of {max_score}"
    axes = plots.canvas(title, "Score", "Students", height=2.6)
    axes.bar(*zip(*Counter(scores).items(), strict=True))
    axes.set_xlim(-0.6, max_score + 0.6)
    axes.locator_params(integer=True)
    drawn = {
        "scores": plots.Picture(axes, f"Students by score. {title}.")._repr_html_(),
        "exercises": ranking(
            "Exercises, hardest first", f"Students who passed, of {len(scores)}", [*passes.items()]
        ),
    }
    if common:
        bars = [(printable(f"{key}: {mistake}"), count) for (key, mistake), count in common[:8]]
        drawn["mistakes"] = ranking("Mistakes, commonest first", "Students", bars)
    return drawn
