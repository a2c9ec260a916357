"""Written answers: finding them, showing them, and keeping each mark with its text."""

import re

import pytest

from helpers.classroom._markdown import markdown_html
from tests.classroom.course import PERFECT, Desk, answered, canvas
from tests.support.classes import WRONG_BUMP, read_rows

PIXEL = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


@pytest.fixture
def desk(written_folder, tmp_path, quick):
    return Desk(written_folder, tmp_path)


def hand_in(desk, prose, change=None, code=PERFECT):
    return desk.grade(
        {"ana.ipynb": answered(desk.assignment, code, prose, change)}, canvas(out_of=5)
    )


def with_picture(data):
    return lambda cells, at: cells[at].update(attachments={"a b.gif": {"image/gif": data}})


def added(offset, kind, *sources):
    def change(cells, at):
        new = [{"cell_type": kind, "id": f"n{n}", "source": s} for n, s in enumerate(sources)]
        cells[at + offset : at + offset] = new

    return change


@pytest.mark.parametrize(
    ("prose", "change"),
    [("Another.", None), ("", None), ("First.", with_picture(PIXEL))],
    ids=["text", "blank", "picture"],
)
def test_a_new_answer_is_marked_again(desk, prose, change):
    hand_in(desk, "First.")
    desk.adjust("ana,why,2,Just so")
    desk.grade()
    assert read_rows(desk.out / "grades.csv")[0]["adjusted"] == ""
    said = hand_in(desk, prose, change)
    assert "had '2' and 'Just so'" in said and "To be marked (1)" in said
    assert (desk.scores, desk.entered[0]) == ({"Díaz, Ana": ""}, "")
    assert "Just so" not in desk.page("Díaz_Ana_101")
    desk.edit("adjustments.csv", "why,,", "why,1,")
    desk.grade()
    assert desk.entered[0] == "4"


def test_a_mark_stays_when_only_the_code_changes(desk):
    hand_in(desk, "First.")
    desk.adjust("ana,why,2,")
    hand_in(desk, "First.", code=PERFECT.replace(b"** 2", b"** 3"))
    desk.grade(None, None, "--fresh")
    assert desk.entered[0] == "4.33"


@pytest.mark.parametrize("offset", [1, -1], ids=["under the question", "above it"])
@pytest.mark.parametrize("keep_ids", [True, False])
def test_the_answer_cell_counts_though_an_unsafe_version_is_checked_later(desk, offset, keep_ids):
    def change(cells, at):
        added(offset, "code", WRONG_BUMP, 'check("quiz/bump")')(cells, at)
        for cell in [] if keep_ids else cells:
            del cell["id"]

    hand_in(desk, "See this.", change)
    assert read_rows(desk.out / "grades.csv")[0]["quiz/bump"] == "2"


@pytest.mark.parametrize(("offset", "kind"), [(-1, "markdown"), (-1, "code"), (-6, "raw")])
def test_an_answer_beside_its_question_is_read_by_a_person(desk, offset, kind):
    assert "there is text elsewhere" in hand_in(desk, "", added(offset, kind, "# One step."))
    assert desk.scores == {"Díaz, Ana": ""}
    assert "One step." in (desk.out / "answers.html").read_text("utf-8")


@pytest.mark.parametrize("keep_ids", [True, False])
def test_a_blank_answer_is_a_listed_zero(desk, keep_ids):
    said = hand_in(desk, "", None if keep_ids else lambda cells, _: [c.pop("id") for c in cells])
    assert "Automatic 0 (1):\n  Díaz, Ana (101): quiz/why (not attempted)" in said


def test_the_marking_page_links_to_the_students_notebook(desk):
    hand_in(desk, "First.")
    page = (desk.out / "answers.html").read_text("utf-8")
    link = re.search(r'href="([^"]*)"[^>]*>notebook<', page)
    assert (desk.out / link[1]).read_bytes() == answered(desk.assignment, PERFECT, "First.")


def test_both_pages_show_pictures_markdown_and_maths(desk):
    inline = f"![](data:image/gif;base64,{PIXEL * 1000})"
    hand_in(desk, f"![](attachment:a%20b.gif) {inline} **One** step, $x^2$", with_picture(PIXEL))
    for page in ((desk.out / "answers.html").read_text("utf-8"), desk.page("Díaz_Ana_101")):
        assert page.count('src="data:image/gif') == 2
        assert "<strong>One</strong>" in page and "<msup>" in page


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script> <b onclick=x>",
        "[a](javascript:x) <http://example.org> ![a](http://example.org/a.png)",
        '![a](attachment:a) ![b](data:image/svg+xml;base64,AAAA)\n```"><script>\nx\n```',
        r"$\text{<script>x</script> &lt;script&gt;}$ $\href{javascript:x}{a} \style{color:red}{a}$",
        r"$\frac{$ $$\newcommand{\a}{<script>}\a$$",
        "> " * 2000 + "<script>",
    ],
    ids=range(6),
)
def test_a_students_text_never_becomes_markup(text):
    html = markdown_html(text, {"a": 'data:image/png;base64,"><script>'})
    assert not re.search(r"<(script|b |a |img)|<[^>]*(href|style|onclick)=", html)


def test_prices_and_code_are_not_maths():
    assert "<math" not in markdown_html("From $5 to $6, with `$a$` and \\$b\\$")


@pytest.mark.parametrize("comment", ["- Good", "12", "=1+1; -2", "Two\nlines, Zoë 👩‍💻"])
def test_another_file_of_adjustments_adds_rows_and_replaces_none(desk, comment):
    hand_in(desk, "First.")
    path = desk.folder / "marks.csv"
    path.write_text(f'student;exercise;points;comment\nana;why;1;"{comment}"\n', "utf-8")
    desk.grade(None, None, "--adjustments", path)
    assert "Not taken" not in desk.grade(None, None, "--adjustments", path)
    assert f"</b> {comment}</p>" in desk.page("Díaz_Ana_101")
    path.write_text("student,exercise,points\nana,why,2\n")
    assert "changed somewhere else (1)" in desk.grade(None, None, "--adjustments", path)
    assert (desk.entered[0], len(read_rows(desk.out / "adjustments.csv"))) == ("4", 1)
