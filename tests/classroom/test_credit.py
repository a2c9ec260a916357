"""Partial credit, written answers, and flags for copying."""

import json
from contextlib import closing

import pytest

from helpers.classroom import _handout
from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._marking.grader import NotebookGrader
from helpers.classroom._marking.notebook import Notebook, text_of
from helpers.classroom._marks import Limits
from helpers.practice._authoring import find_master, load_master, master_paths
from tests.support.classes import BUMP, SQUARE, notebook

MASTER = '''
from helpers.practice.authoring import Exercise, Question, call

why = Question("why", title="Why?", prompt="Say why.", points=2)
how = Question("how", title="How?", prompt="Say how.")
sign = Exercise("sign", title="Sign", prompt="-1, 0 or 1.", example="", points=6)
push = Exercise("push", title="Push", prompt="Push it, unless it is empty.", example="", points=4)

@sign.starter
def _(n):
    return 1 if n else None

@sign.solution
def _(n):
    return (n > 0) - (n < 0)

@sign.check
def _(draw):
    """Above zero."""
    yield call(5, returns=1)

@sign.check(weight=2)
def _(draw):
    """Below zero."""
    yield call(-5, returns=-1)

@sign.check(hidden=True)
def _(draw):
    """A secret."""
    yield call(0, returns=0)

@push.starter
def _(r, text):
    raise NotImplementedError

@push.solution
def _(r, text):
    if text:
        r.set("last", text)

@push.model
def _(db, text):
    if text:
        db["last"] = text

@push.check
def _(draw):
    """Nothing to push."""
    yield call("")

@push.check(weight=3)
def _(draw):
    """Something to push."""
    yield call("a")
'''


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    path = tmp_path_factory.mktemp("master") / "exam.py"
    path.write_text(MASTER)
    master = load_master(path)
    tasks, questions = (
        [Task(master, name) for name in names] for names in (master.exercises, master.questions)
    )
    return Assignment("Exam", "seed", tasks, questions)


@pytest.fixture(scope="module")
def marker(exam):
    with closing(NotebookGrader(exam).marker(Limits())) as marker:
        yield marker


@pytest.mark.parametrize(
    ("name", "body", "points"),
    [
        ("sign", "return (n > 0) - (n < 0)", 6),
        # The starter passes the first check, so the other two share the points, 2 to 1.
        ("sign", "return 1 if n > 0 else -1", 4),
        ("sign", "return int(n > 0)", 2),
        ("sign", "return -(n < 0)", 4),
        ("sign", "pass\n    return 1 if n else None", 0),
        *(("sign", f"return {constant}", 0) for constant in (-1, 0, 1)),
        ("sign", "assert n < 0\n    return -1", 0),
        ("push", "r.set('last', text)", 3),
        *(("push", body, 0) for body in ("pass", "r.get('last')", "r.delete('last')")),
        ("push", "if text: r.set('junk', 1)", 0),
    ],
)
def test_credit_is_by_check_and_never_for_nothing(marker, name, body, points):
    signature = {"sign": "sign(n)", "push": "push(r, text)"}[name]
    marks = marker.mark(notebook(f"def {signature}:\n    {body}"))
    assert marks.items[f"exam/{name}"].points == points


def test_feedback_accounts_for_the_credit_and_keeps_secrets(marker, exam):
    marks = marker.mark(notebook("def sign(n):\n    return 1 if n > 0 else -1"))
    text = NotebookGrader(exam).explain_as_text(exam.items[0], marks.items["exam/sign"])
    assert "✓ Below zero (weight 2)\n✗ A secret (weight 1)" in text
    assert "starter already passes" in text
    assert "sign(0)" not in text


@pytest.mark.thorough
def test_no_constant_earns_anything_in_the_course():
    tasks = [Task(m, name) for m in map(load_master, master_paths()) for name in m.exercises][::4]
    with closing(NotebookGrader(Assignment("All", "seed", tasks)).marker(Limits(20))) as marker:
        for constant in ("None", "0", "[]", "True"):
            marks = marker.mark(notebook(*(f"def {t.name}(*_): return {constant}" for t in tasks)))
            assert {mark.points for mark in marks.items.values()} == {0}


@pytest.mark.parametrize("keep_ids", [True, False])
def test_an_answer_is_found_wherever_it_was_typed_under_its_question(exam, keep_ids):
    content = json.loads(_handout.notebook(exam, hints=True, solved=False))
    *_, prompt, answer, _, _ = cells = content["cells"]
    prompt["source"].append("\n\nFirst.")
    answer["source"].append(" Second.")
    cells.insert(-2, {"cell_type": "code", "source": "# Third."})
    for cell in [] if keep_ids else cells:
        cell.pop("id", None)
    read = Notebook(json.dumps(content).encode(), exam)
    assert [text_of(read.answer(q)) for q in exam.questions] == [
        "First.\n\nSecond.\n\n# Third.",
        "",
    ]


def test_a_question_that_is_gone_waits_for_a_person(marker):
    assert marker.mark(notebook("def sign(n): ...")).items["exam/why"].points is None


WINDING = """\
def bump(r, key, by):
    total = 0
    for _ in range(1):
        step = max(min(by, by + 1), by - 1)
        if isinstance(step, int) and not isinstance(step, bool):
            total = r.incrby(key, step)
        else:
            total = float(r.incrbyfloat(key, step))
    return sorted([total])[-1]
"""
DISGUISED = WINDING.replace("total", "n").replace("step", "s") + "    print('mine')  # All mine\n"
REMARK = (
    "# first I tried a GET and then a SET but my roommate said that two clients would collide\n"
)


def test_copies_are_flagged_and_short_right_answers_are_not(desk):
    sources = {"a": WINDING, "b": DISGUISED, "c": REMARK + BUMP, "d": REMARK + BUMP}
    sources |= {"e": BUMP, "f": BUMP, "g": WINDING[:22] + "    return r.decrby(key, -by)"}
    files = {f"{name}.ipynb": notebook(source, SQUARE) for name, source in sources.items()}
    files["h.ipynb"] = (desk.assignment / "solution" / "Quiz_1.ipynb").read_bytes()
    flagged = desk.grade(files).partition("Flagged (5):\n")[2].splitlines()[:5]
    assert flagged == [
        *(f"  {a}: is like the work of {b} in quiz/bump" for a, b in ("ab", "ba", "cd", "dc")),
        "  h: copies the solution of quiz/bump, quiz/square",
    ]
    assert set(desk.scores.values()) == {"3"}
    assert not any("like the work" in page or "copies" in page for page in desk.returned.values())


def test_a_public_solution_is_flagged_under_other_names_but_another_way_is_not():
    master = find_master("05")
    task = Task(master, [*master.exercises][-1])
    solution = master.source(task.name, task.exercise._solution)
    answers = [solution.replace("key", "k"), master.source(task.name, task.exercise._also_right[0])]
    with closing(NotebookGrader(Assignment("A", "seed", [task])).marker(Limits(20))) as marker:
        flags = [marker.mark(notebook(source)).flags for source in answers]
    assert flags == [[f"copies the solution of {task.id}"], []]
