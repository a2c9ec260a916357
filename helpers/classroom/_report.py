"""The class report: a page of plots and tables for the instructor."""

from collections import Counter
from statistics import mean, median

from helpers.classroom._assignment import Assignment
from helpers.classroom._batch import Result
from helpers.classroom._feedback import render
from helpers.classroom._summary import Attention, label
from helpers.classroom._text import printable

MAX_MISTAKES = 15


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
