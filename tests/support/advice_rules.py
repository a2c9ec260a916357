"""Checks that the judge's advice names only mistakes that an answer has."""

import inspect
import re

from helpers.practice._authoring import load_master
from helpers.practice._judge import verdict_text
from helpers.practice._judge.verdict import Mistake

# What must be in an answer's text for the judge to name each mistake. These rules read the source,
# and the judge reads behaviour, so the two are independent. In a mutant, only its change counts.
NEVER = r"(?!)"
SIGNS = {
    "no return": (r"\A(?!.*\breturn \S)", NEVER),
    "misspelt key": (r"\bkey|f\"|f'|:", r"f\".*«"),
    "no commands sent": (
        r"\A(?!.*\br\.(?!pipeline))|\A(?!.*execute\(\)\s*\Z)",
        r"«.*→ (pass|True|False|)»",
    ),
    "ascending order": (r"\.(zrank|zpopmin)\(|\.zrange\((?![^\n]*desc=True)", r"desc=«True"),
    "inclusive end": (r"range\(", r"«\d+ → |«- → \+»|«\+ → -»"),
    "negative start": (r"range\(", r"«0 → \(-1\)»|«max → min»|«\d+ → |«[-+] → "),
    "range ends at -1": (r"range\([^\n]*(- 1|stop|end)", r"\bif |«\d+ → "),
    "rank from 0": (r"rank\(", r"«1 → 0»"),
    "unfinished scan": (r"(?i)scan[('\"]", r"cursor"),
    "repeats in a scan": (r"(?i)scan", r"set|nx|NX"),
    "no retry after WatchError": (r"watch\(", r"while|continue|if "),
    Mistake.PYTHON_STATE: (r"\bglobal\b|time\.time|random|uuid", NEVER),
}


class AuditedJudge:
    """A judge for ``validate``, which also checks the advice that each wrong answer gets."""

    def __init__(self, judge):
        self._judge = judge

    def check(self, path, name, answer, *args):
        verdict = self._judge.check(path, name, answer, *args)
        if verdict.status in ("failed", "error"):
            source = "".join(inspect.findsource(answer)[0])
            assert_advice_is_true(load_master(path), name, verdict, source, is_mutant=False)
        return verdict


def assert_advice_is_true(master, name, verdict, text, is_mutant):
    what = f"{text}\n\n{verdict_text(verdict)}"
    if verdict.mistake in SIGNS:
        assert re.search(SIGNS[verdict.mistake][is_mutant], text, re.DOTALL), what
    if verdict.mistake in ("race", "not crash-safe", "not retry-safe"):
        story = " ".join(verdict.counterexample.steps)
        assert re.search(r"at the same time|part way|sent twice", story), what
    # A check's own advice needs a wrong answer that it was written for.
    exercise = master.exercise(name)
    (check,) = [check for check in exercise._checks if check.title == verdict.check]
    if any(part in verdict.advice for part in check.advice.split(". ") if len(part) > 40):
        assert verdict.mistake in SIGNS or any(m in verdict.advice for _, m in exercise._wrong), (
            what
        )
