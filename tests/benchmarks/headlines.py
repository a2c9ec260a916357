"""The README's headline figures, each a row made from one recording."""

import re

from helpers.lab import _recordings
from tests.benchmarks.catalogue import ROOT, is_recorded, machine

README = ROOT / "README.md"
MARKER = "<!-- This section is written by: python -m tests.benchmarks --docs -->"


def spread(figures):
    figures = list(figures)
    low, high = min(figures), max(figures)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def row_with(rows, *cells):
    [found] = [row for row in rows if all(cell in row.values() for cell in cells)]
    return found


def leaderboard(rows):
    times = row_with(rows, "Page", "ours")["Times the peer"]
    return "A board's page, with shared ranks", f"{times} times the `leaderboard` package's rate"


def limiters(rows):
    baseline = rows[0]
    ours = [row["Hits a second"] for row in rows if row["Library"] == "helpers.ratelimit"]
    shares = spread(round(rate / baseline["Hits a second"], 2) for rate in ours)
    return "A limiter's decision", f"{shares} of the baseline's rate ({baseline['Library']})"


def cohorts(rows):
    times = spread(row["Times bitmapist's rate"] for row in rows)
    return f"A cohort table of {rows[0]['Users']:,} users", f"{times} times `bitmapist`'s rate"


def trending(rows):
    *_, largest = rows[0]
    day = {row["Measure"]: row[largest] for row in rows}
    rates = spread(round(day[f"Shares/s, {when}"], -2) for when in ("first day", "day ageing out"))
    return (
        f"Exact trending, at {largest}",
        f"{rates} shares a second, the top 100 in {day['Top 100, p99 (ms)']} ms at p99, "
        f"{day['Memory (MB)']:.0f} MB",
    )


def sketch_memory(rows):
    default = row_with(rows, "sketches, width 12,000")
    found, size = default["top 100 found"], default["memory (MB)"]
    return "Such a day in sketches", f"{found} of the true top 100, in {size} MB"


def grading(rows):
    ours, theirs = rows[0], row_with(rows, "nbgrader", "the judge")
    return (
        f"Grading {ours['submissions']} notebooks",
        f"{ours['seconds each']} s each; nbgrader takes {theirs['ratio']} times as long",
    )


def events(rows):
    times = spread(row["Times pandas' time"] for row in rows)
    return f"Loading {rows[0]['Rows']:,} events", f"{times} times as long as pandas"


def first_start(rows):
    ours, pip = rows
    return "A first start", f"{ours['Seconds']:.0f} s; pip alone takes {pip['Seconds']:.0f} s"


HEADLINES = [first_start, leaderboard, limiters, cohorts, trending, sketch_memory, events, grading]


def section():
    shown = [headline for headline in HEADLINES if is_recorded(headline.__name__)]
    recordings = [_recordings.load(headline.__name__) for headline in shown]
    machines = dict.fromkeys(map(machine, recordings))
    source = f"Measured on {' and '.join(machines)}. [The methods](docs/performance.md)."
    rows = [headline(each["rows"]) for headline, each in zip(shown, recordings, strict=True)]
    table = "\n".join(f"| {a} | {b} |" for a, b in [("Work", "Result"), ("---", "---"), *rows])
    return f"{MARKER}\n\n{source}\n\n{table}\n"


def readme():
    """The README, with all between the marker and the next heading renewed."""
    before, marked = README.read_text(encoding="utf-8").split(MARKER)
    return before + section() + marked[re.search(r"\n## ", marked).start() :]
