"""Every kind of question, against arithmetic done here and against a real server."""

import re
from random import Random

import pytest

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.catalogue import LESSONS, make_question
from helpers.practice._learner.drills.marking import UnreadableError, is_right
from helpers.practice._learner.drills.question import Desk, Question

KINDS = [(lesson, kind) for lesson, kinds in LESSONS.items() for kind in kinds]
# These age a TTL, which only the embedded server does on the desk's clock.
AGED = {"counter_ttl", "key_ttl"}


@pytest.mark.parametrize(("lesson", "kind"), KINDS)
def test_a_kind_varies_and_accepts_only_its_answer(lesson, kind):
    questions = [make_question(lesson, kind, seed) for seed in range(12)]
    assert make_question(lesson, kind, 0) == questions[0]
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
    for kind in LESSONS[lesson].keys() - AGED:
        for seed in range(5):
            real.flushdb()
            draw = Draw(Random(f"{lesson}/{kind}/{seed}"))
            on_real = LESSONS[lesson][kind](draw, Desk(lambda clock: real))
            assert on_real == make_question(lesson, kind, seed)


@pytest.mark.parametrize("seed", range(10))
def test_the_answer_follows_from_what_the_question_shows(seed):
    question, totals = make_question("02", "leader", seed), {}
    for step, player in re.findall(r"ZINCRBY board (\S+) (\S+)", question.listing()):
        totals[player] = totals.get(player, 0) + int(step)
    assert question.answer == max(totals, key=lambda player: (totals[player], player))

    question = make_question("05", "sliding_log", seed)
    limit = int(re.search(r"allows (\d+)", question.prompt)[1])
    times = [int(second) for second in re.findall(r"at (\d+) s", question.listing())]
    refused = [i + 1 for i in range(limit, len(times)) if times[i] - times[i - limit] < 60]
    assert int(question.answer) == min(refused, default=0)

    question = make_question("06", "twelve_buckets", seed)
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
        ("60", ["60.", "6e1", "60s", "“60”"], ["-60", "60.5", "60 60"]),
        ("-10", ["-10", "−10", '"-10"'], ["10"]),
        ("1490", ["1,490", "1_490"], ["1.490"]),
        ("3", ["3rd", "call 3", "#3", "(3)"], ["4th"]),
        ("0", ["0", "0.0"], ["None"]),
        ("(nil)", ["nil", "(nil)", "None", "null"], ["0"]),
        ("ada", ["Ada", '"ada"', "['ada']", '1) "ada"'], ["bo", "ada bo"]),
        ("bo cy", ["bo, cy", "['bo', 'cy']", '1) "bo" 2) "cy"', "Bo and Cy"], ["cy bo", "bo"]),
    ],
)
def test_an_answer_may_be_typed_in_many_ways(answer, right, wrong):
    question = Question("?", answer, "")
    assert [typed for typed in right + wrong if is_right(question, typed)] == right


@pytest.mark.parametrize("typed", ["", "  ", '""', "sixty", "nan", "1e999999999", "6o"])
def test_what_is_not_a_number_is_not_marked(typed):
    with pytest.raises(UnreadableError):
        is_right(Question("?", "60", ""), typed)


def test_a_choice_is_picked_by_its_letter():
    question = Question("?", "Yes.", "", choices={"No.": "because", "Yes.": ""})
    assert [is_right(question, typed) for typed in ["b", "(B)", "yes", "A."]] == [True] * 3 + [
        False
    ]
    with pytest.raises(UnreadableError, match="from A to B"):
        is_right(question, "c")
