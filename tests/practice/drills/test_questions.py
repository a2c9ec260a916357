"""Every kind of question, against arithmetic done here and against a real server."""

import re
from pathlib import Path
from random import Random

import pytest

from helpers._system import lessons, number_of
from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.catalogue import LESSONS, keys_of, kinds_of, make_question
from helpers.practice._learner.drills.marking import UnreadableError, is_right
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox

KINDS = [(lesson, kind) for lesson in LESSONS for kind in kinds_of(lesson)]
# These age a TTL, which only the embedded server does on the sandbox's clock.
AGED = {"counter_ttl", "key_ttl", "expiry", "overwrite"}


@pytest.mark.parametrize(("lesson", "kind"), KINDS)
def test_a_kind_varies_and_accepts_only_its_answer(lesson, kind):
    questions = [make_question(f"{lesson}/{kind}", seed) for seed in range(12)]
    assert make_question(f"{lesson}/{kind}", 0) == questions[0]
    for question in questions:
        assert is_right(question, question.answer)
        assert "→" not in question.listing()
        wrong = [choice for choice in question.choices if choice != question.answer]
        assert all(question.choices[choice] for choice in wrong)
        assert not any(is_right(question, typed) for typed in wrong or ["12345"])
    if questions[0].choices:
        assert len({list(each.choices).index(each.answer) for each in questions}) > 1
    else:
        assert len({each.answer for each in questions}) > 1


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_real_server_gives_the_same_answers(real, lesson):
    for kind in kinds_of(lesson).keys() - AGED:
        for seed in range(5):
            real.flushdb()
            draw = Draw(Random(f"{lesson}/{kind}/{seed}"))
            on_real = kinds_of(lesson)[kind](draw, Sandbox(lambda clock: real))
            assert on_real == make_question(f"{lesson}/{kind}", seed)


@pytest.mark.parametrize("seed", range(10))
def test_the_answer_follows_from_what_the_question_shows(seed):
    question, totals = make_question("02/leader", seed), {}
    for step, player in re.findall(r"ZINCRBY board (\S+) (\S+)", question.listing()):
        totals[player] = totals.get(player, 0) + int(step)
    assert question.answer == max(totals, key=lambda player: (totals[player], player))

    question = make_question("05/sliding_log", seed)
    limit = int(re.search(r"allows (\d+)", question.prompt)[1])
    times = [int(second) for second in re.findall(r"at (\d+) s", question.listing())]
    refused = [i + 1 for i in range(limit, len(times)) if times[i] - times[i - limit] < 60]
    assert int(question.answer) == min(refused, default=0)

    question = make_question("06/twelve_buckets", seed)
    clock_times = re.findall(r"(\d\d):(\d\d)", question.prompt + question.listing())
    now, *shares = (60 * int(hour) + int(minute) for hour, minute in clock_times)
    assert int(question.answer) == sum(now // 5 - share // 5 < 12 for share in shares)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (
            "60",
            ["60", '"60"', "60.0", " '60' ", "b'60'", "(integer) 60", "+60", "60 s"],
            ["6", "nil"],
        ),
        ("60", ["60.", "6e1", "60s", "“60”"], ["-60", "60.5"]),
        ("-10", ["-10", "−10", '"-10"'], ["10"]),
        ("1490", ["1,490", "1_490"], ["1.490"]),
        ("3", ["3rd", "call 3", "#3", "(3)"], ["4th"]),
        ("0", ["0", "0.0", "None", "zero", "0 (none)"], ["1"]),
        ("(nil)", ["nil", "(nil)", "None", "null"], ["0"]),
        ("ada", ["Ada", '"ada"', "['ada']", '1) "ada"'], ["bo", "ada bo"]),
        ("bo cy", ["bo, cy", "['bo', 'cy']", '1) "bo" 2) "cy"', "Bo and Cy"], ["cy bo", "bo"]),
    ],
)
def test_an_answer_may_be_typed_in_many_ways(answer, right, wrong):
    question = DrillQuestion("?", answer, "")
    assert [typed for typed in right + wrong if is_right(question, typed)] == right


@pytest.mark.parametrize(
    "typed",
    ["", "  ", '""', "sixty", "60 70", "not 60", "60 min", "60k", "nan", "1e999999999", "6o"],
)
def test_what_is_not_a_number_is_not_marked(typed):
    with pytest.raises(UnreadableError):
        is_right(DrillQuestion("?", "60", ""), typed)


def asked(key, answer):
    """The first question of this kind that has this answer."""
    questions = (make_question(key, seed) for seed in range(200))
    return next(question for question in questions if question.answer == answer)


@pytest.mark.parametrize(
    ("key", "answer", "right", "wrong"),
    [
        ("05/sliding_log", "0", ["none", "None is refused", "no one"], ["4"]),
        ("05/sliding_log", "4", ["the fourth call", "call #4", "four"], ["none"]),
        ("05/boundary", "8", ["8 calls", "eight", "8 are allowed in all"], ["9 calls"]),
        ("05/retry_after", "30", ["30 sec", "30secs", "wait 30 s", "0.5 min"], ["30 minutes"]),
        ("00/expiry", "240", ["4 minutes", "240 seconds left", "TTL = 240"], ["4"]),
        ("01/by_score", "0", ["none", "0 members"], ["1"]),
        ("01/rank", "0", ["0", "rank 0"], ["None", "nil"]),
        ("02/conditional", "(nil)", ["None", "nothing"], ["0"]),
        ("07/round_trips", "40", ["40ms", "40 milliseconds"], ["4 ms"]),
        ("12/filter_marks", "75", ["75%", "75 percent"], ["25%"]),
        ("12/memory", "200", ["200 MB"], ["2 MB"]),
    ],
)
def test_an_answer_is_marked_by_what_it_means_in_its_question(key, answer, right, wrong):
    question = asked(key, answer)
    assert [typed for typed in right + wrong if is_right(question, typed)] == right


@pytest.mark.parametrize(
    ("key", "answer", "typed"),
    [("07/round_trips", "40", "40 s"), ("12/memory", "200", "200 million")],
)
def test_another_unit_is_not_marked(key, answer, typed):
    with pytest.raises(UnreadableError):
        is_right(asked(key, answer), typed)


@pytest.mark.parametrize("key", ["02/pop", "01/tie", "01/by_position"])
@pytest.mark.parametrize("form", ["{} {}", "('{}', {}.0)", "{}: {}", "{} with {} points"])
def test_a_name_may_bring_its_score_if_that_is_true(key, form):
    question = make_question(key, 1)
    board = {name: int(score) for score, name in re.findall(r"(\d+) ([a-z]+)", question.listing())}
    for error, expected in ((0, True), (1, False)):
        typed = ", ".join(
            form.format(name, board[name] + error) for name in question.answer.split()
        )
        assert is_right(question, typed) is expected


def test_every_lesson_has_a_drill():
    assert [path.name for path in lessons() if len(keys_of(number_of(path))) < 6] == []


def test_no_kind_that_progress_files_name_has_been_renamed():
    released = Path(__file__).parents[1] / "released" / "drill_kinds.txt"
    current = {key for lesson in LESSONS for key in keys_of(lesson)}
    assert set(released.read_text(encoding="utf-8").split()) - current == set()


def test_a_choice_is_picked_by_its_letter():
    question = DrillQuestion("?", "Yes.", "", choices={"No.": "because", "Yes.": ""})
    right = ["b", "(B)", "yes", "B. Yes.", "2", "option b"]
    assert [typed for typed in [*right, "A.", "no"] if is_right(question, typed)] == right
    with pytest.raises(UnreadableError, match="from A to B"):
        is_right(question, "c")
