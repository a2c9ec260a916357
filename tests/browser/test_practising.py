"""Drills, check and reset, with real keys, in one JupyterLab that `keeping-score start` opened."""

import subprocess
from functools import partial

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from helpers._backends import wait_until
from helpers._system import lessons
from helpers.cli._notebooks import notebook_bytes, read_notebook
from helpers.practice._learner import ProgressFile
from helpers.practice._learner.drills.quiz import Quiz
from tests.browser.driver import PANEL, expect
from tests.support.course_server import COMMAND

pytestmark = pytest.mark.thorough

SET = "exercises/01_leaderboard.ipynb"
RIGHT = "def top_players(r, key, n): return r.zrange(key, 0, n - 1, True, True) if n else []"
DRILL = 'from helpers.practice import drill\ndrill("09", seed=7)'
BUSY = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)"
SLOW = """import pathlib, time
from helpers.practice import check
def top_players(r, key, n):
    pathlib.Path("begun").touch()
    time.sleep(2)
check("01/top_players")"""
OVERLAPPING_SAVES = f"""async () => {{
    const {{context, model}} = {PANEL}, saves = [];
    for (let n = 0; n < 12; n++) {{
        model.setMetadata('n', n);
        saves.push(context.save());
        await new Promise(done => setTimeout(done, 10));
    }}
    await Promise.race([Promise.all(saves), new Promise(done => setTimeout(done, 60000))]);
}}"""


class Forgetful:
    def add(self, *arguments, **options):
        pass


def write(lab, name, *sources):
    cells = [new_code_cell(source) for source in sources]
    content = new_notebook(cells=cells, metadata=read_notebook(lessons()[0]).metadata)
    (lab.server.folder / name).write_bytes(notebook_bytes(content))
    return name


def cell(notebook, containing):
    return notebook.page.locator(
        ".jp-NotebookPanel:visible .jp-CodeCell", has_text=containing
    ).first


def saved(lab, part):
    return ProgressFile(lab.server.folder).read()[part]


def reset(lab):
    command = [COMMAND, "reset", "exercises/01", str(lab.server.folder)]
    subprocess.run(command, check=True, capture_output=True)


def start_cell(notebook, containing):
    cell(notebook, containing).locator(".cm-content").click()
    notebook.page.keyboard.press("Shift+Enter")


def test_a_round_by_keyboard_alone_with_a_busy_kernel_and_bouncing_keys(lab):
    twin = Quiz("09", seed=7)
    twin.history = Forgetful()
    name = write(lab, "drill.ipynb", BUSY, DRILL)
    with lab.open(name) as notebook:
        page, keys = notebook.page, notebook.page.keyboard
        drill, box = page.locator(".ks-drill"), page.locator(".ks-drill input")
        start_cell(notebook, "seed=7")
        expect(box).to_be_focused()
        start_cell(notebook, "time.sleep")
        box.click()
        assert len(twin.question.answer) == 3, "the first answer must be one that can be cut short"
        keys.type(f"{twin.question.answer}\n\n")
        (lab.server.folder / "go").touch()
        twin.answer(twin.question.answer)
        twin.advance()

        expect(drill).to_contain_text(twin.heading)
        missed, typed = twin.turn.key, "12345"
        keys.type("lots\n")
        expect(drill).to_contain_text("not one number")
        keys.type(f"{typed}\n")
        feedback = twin.answer(typed)
        expect(drill).to_contain_text(feedback.verdict)
        box.dispatch_event("keydown", {"key": "Enter", "repeat": True})
        notebook.settle()
        expect(drill).to_contain_text(feedback.explanation)
        twin.advance()
        wait_until(lambda: keys.press("Enter") or twin.heading in drill.inner_text(), "Enter")

        while question := twin.question:
            expect(drill).to_contain_text(twin.heading)
            choices = list(question.choices)
            keys.type("abcd"[choices.index(question.answer)] if choices else question.answer)
            keys.press("Shift+Enter" if choices else "Enter")
            twin.answer(question.answer)
            twin.advance()
        expect(drill).to_contain_text("6 of 7 right first time")
        records = saved(lab, "drills")
        assert [record["right"] for record in records.values()] == [1] * 7
        assert {key: each["missed"] for key, each in records.items() if "missed" in each} == {
            missed: 1
        }
        assert notebook.problems() == []
        keys.press("Escape")
        expect(cell(notebook, "seed=7")).to_be_focused()

        drill.get_by_role("button", name="Another round").focus()
        wait_until(lambda: keys.press("Enter") or "Question 1" in drill.inner_text(), "a new round")
        expect(box).to_be_focused()
        drill.get_by_role("button", name="Show me").dblclick()
        expect(drill).to_contain_text("The answer is")
        notebook.settle()
        expect(drill).to_contain_text("The answer is")
        notebook.wait_until_saved()
    with lab.open(name) as notebook:
        expect(cell(notebook, "seed=7")).to_contain_text("run this cell to play")
        assert notebook.dead_widgets() == []


def test_an_edit_is_noticed_and_a_reset_reaches_the_open_tab(lab):
    with lab.open(SET) as notebook:
        page, check = notebook.page, partial(notebook.run_cell, 'check("01/top_players")')
        notebook.run_cell("r = connect()")
        notebook.run_cell("def top_players", typed=RIGHT)
        assert check().startswith("✓ Passed")

        cell(notebook, "# hint").locator(".cm-content").click()
        for key in ("Home", "Delete", "Shift+Enter"):
            page.keyboard.press(key)
        expect(cell(notebook, "hint(")).to_contain_text("Hint 1 of")

        def append(text):
            cell(notebook, "def top_players").locator(".cm-content").click()
            page.keyboard.press("ControlOrMeta+End")
            page.keyboard.type(text)

        append(" or None")
        expect(page.get_by_text("The cell above has changed")).to_be_visible()
        wait_until(lambda: "edited or reset" in check(), "the edit to be seen", 90)

        append("  # my work")
        wait_until(lambda: "my work" in (lab.server.folder / SET).read_text("utf-8"), "a save")
        reset(lab)
        expect(page.get_by_text("my work")).to_have_count(0)
        assert "edited or reset" in check()
        [backup] = lab.server.folder.glob(f"backups/*/{SET}")
        assert "my work" in backup.read_text(encoding="utf-8")

        # This time the tab has a change that never reached the file.
        notebook.wait_until_saved()
        page.route(f"**/api/contents/{SET}?*", lambda request: request.abort())
        append("  # not saved")
        reset(lab)
        page.unroute_all()
        expect(page.get_by_text("Your unsaved version is")).to_be_visible()
        expect(page.get_by_text("# not saved")).to_have_count(0)
        [backup] = lab.server.folder.glob("backups/unsaved-*.ipynb")
        assert "# not saved" in backup.read_text(encoding="utf-8")
        assert page.locator(".jp-Dialog").count() == 0


def test_saves_never_clash_and_a_true_conflict_is_raised_once(lab):
    name = write(lab, "saving.ipynb", "mine")
    with lab.open(name) as notebook:
        page, path = notebook.page, lab.server.folder / name
        cell(notebook, "mine").locator(".cm-content").click()
        page.keyboard.type(" at first")
        wait_until(lambda: "at first" in path.read_text(encoding="utf-8"), "a save")
        page.evaluate(OVERLAPPING_SAVES)
        assert page.locator(".jp-Dialog").count() == 0

        notebook.wait_until_saved()
        page.evaluate(f"() => {PANEL}.context.save()")  # It waits for any that is under way.
        write(lab, name, "theirs")
        page.keyboard.type(" and later")
        page.get_by_role("button", name="Cancel").click()
        page.evaluate("() => new Promise(done => setTimeout(done, 2500))")  # Two more ticks.
        assert page.locator(".jp-Dialog").count() == 0
        assert "theirs" in path.read_text(encoding="utf-8")


def test_an_interrupted_check_takes_one_line(lab):
    before = saved(lab, "exercises")
    with lab.open(write(lab, "slow.ipynb", SLOW)) as notebook:
        start_cell(notebook, "check(")
        wait_until((lab.server.folder / "begun").exists, "the check to begin", 60)
        notebook.page.locator('[data-command="notebook:interrupt-kernel"]:visible').click()
        output = cell(notebook, "check(").locator(".jp-OutputArea-output")
        expect(output).to_have_text("The check was stopped. It does not count as an attempt.")
    assert saved(lab, "exercises") == before


def test_shift_enter_after_an_upload_keeps_the_upload(lab, tmp_path):
    (tmp_path / "mine.csv").write_text("time,item\n2024-01-01,tea\n")
    pick = 'from helpers.lab import pick_file\nmy_file = pick_file("sample.csv")\nmy_file'
    with lab.open(write(lab, "upload.ipynb", pick, "my_file.path.name")) as notebook:
        page = notebook.page
        notebook.run_cell("pick_file")
        with page.expect_file_chooser() as chooser:
            page.locator(".widget-upload").click()
        chooser.value.set_files(tmp_path / "mine.csv")
        expect(cell(notebook, "pick_file")).to_contain_text("Chosen: mine.csv")
        notebook.run_cell("pick_file")
        assert "mine.csv" in notebook.run_cell("path.name")
