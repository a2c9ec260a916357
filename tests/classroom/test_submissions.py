"""Who handed in what, from the names that Canvas, Moodle and people give to files."""

import pytest

from helpers.classroom import _uploads
from helpers.classroom._marking import notebook as _notebook
from helpers.classroom._marking.notebook import Notebook, best_notebook
from helpers.classroom._marks import ClassroomError, Unreadable
from helpers.classroom._results.submissions import open_submissions, sender
from tests.support.classes import BUMP, SQUARE, notebook, write_files, zipped


def damaged(archive):
    """One changed byte, which says that the zip needs version 25.5 of the format."""
    at = archive.index(b"PK\x01\x02") + 6
    return archive[:at] + b"\xff" + archive[at + 1 :]


DAMAGED = damaged(zipped({"a.ipynb": notebook(BUMP)}))


@pytest.fixture(params=["folder", "zip"])
def handed_in(request, tmp_path):
    def make(files):
        if request.param == "folder":
            return open_submissions(write_files(tmp_path, files))
        return open_submissions(write_files(tmp_path, {"all.zip": zipped(files)}) / "all.zip")

    return make


@pytest.mark.parametrize(
    "expected",
    [
        {
            "diazana_101_9001_Quiz_1_2_3.ipynb": ("diazana", "Canvas", "101", False),
            "okaforbo_LATE_102_9002_quiz-1.ipynb": ("okaforbo", "Canvas", "102", True),
            "wucy_103_text.html": ("wucy", "Canvas", "103", False),
        },
        {"LATE_anon_aB3x9_9001_quiz.ipynb": ("anon", "Canvas", "aB3x9", True)},
        {
            "Ana Díaz_11_assignsubmission_file/quiz.ipynb": ("Ana Díaz", "Moodle", "11", False),
            "Bo O_K_12_assignsubmission_file_/a/quiz.ipynb": ("Bo O_K", "Moodle", "12", False),
            "Wu, Cy_13_assignsubmission_file_quiz.ipynb": ("Wu, Cy", "Moodle", "13", False),
        },
        {
            "ada_2026_03_02.ipynb": ("ada_2026_03_02", "", "", False),
            "bo_2026_03_02.ipynb": ("bo_2026_03_02", "", "", False),
            "di_2026_11_12_a.ipynb": ("di_2026_11_12_a", "", "", False),
            "cy.v2.ipynb.txt": ("cy.v2", "", "", False),
        },
        {
            "all/ada/quiz.ipynb": ("ada", "", "", False),
            "all/ada/checks/quiz.py": ("ada", "", "", False),
            "all/monday/bo.ipynb": ("monday/bo", "", "", False),
            "all/monday/cy.ipynb": ("monday/cy", "", "", False),
        },
    ],
    ids=["canvas", "anonymous", "moodle", "plain", "folders"],
)
def test_names(handed_in, expected):
    clutter = [".DS_Store", "__MACOSX/x.ipynb", ".ipynb_checkpoints/x-checkpoint.ipynb"]
    with handed_in(dict.fromkeys([*expected, *clutter], b"")) as found:
        read = {str(f.path): (s.system, sender(r)) for s in found for f, r in s.files.items()}
    seen = {path: (who.name, system, who.id, who.late) for path, (system, who) in read.items()}
    assert seen == expected


def test_the_newest_of_the_fullest_notebooks_is_chosen(handed_in, quiz):
    files = {
        "ada_1_100_new.ipynb": notebook(BUMP, SQUARE, "new"),
        "ada_1_99_old.ipynb": notebook(BUMP, SQUARE, "old"),
        "ada_1_101_scratch.ipynb": notebook(BUMP),
        "ada_1_102_notes.pdf": b"%PDF",
    }
    with handed_in(files) as (ada,):
        work = best_notebook(ada.files, quiz)
    assert (work.file.path.name, work.candidates) == ("ada_1_100_new.ipynb", 3)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + notebook(BUMP),
        notebook(BUMP.splitlines(keepends=True)),
        zipped({"handout/quiz.ipynb": notebook(BUMP), "handout/checks/quiz.py": b""}),
    ],
    ids=["bom", "lines", "zipped"],
)
def test_a_notebook_is_known_by_its_contents(handed_in, quiz, content):
    with handed_in({"ada.dat": content}) as (ada,):
        assert Notebook(best_notebook(ada.files, quiz).content, quiz).sources == {1: BUMP}


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\x00",
        b"[]",
        b"[" * 100_000,
        notebook(BUMP)[:-5],
        b"PK\x03\x04",
        zipped({"a": ""}),
        DAMAGED,
    ],
    ids=range(8),
)
def test_other_files_are_not_notebooks(handed_in, quiz, content):
    with handed_in({"ada.ipynb": content}) as (ada,), pytest.raises(Unreadable, match="ada"):
        best_notebook(ada.files, quiz)


def test_an_oversized_file_costs_only_itself(handed_in, quiz, monkeypatch):
    monkeypatch.setattr(_notebook, "MAX_FILE_BYTES", 1000)
    with handed_in({"ada.ipynb": notebook("#" * 1000), "bo.ipynb": notebook(BUMP)}) as (ada, bo):
        with pytest.raises(Unreadable, match="larger than the limit"):
            best_notebook(ada.files, quiz)
        assert Notebook(best_notebook(bo.files, quiz).content, quiz).sources == {1: BUMP}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *[(zipped({p: b""}), "leads out") for p in ("../a", "a/../../b", "/a", "C:/a", "..\\a")],
        (zipped({}), "holds no files"),
        (b"text", "neither a folder nor"),
        (DAMAGED, "neither a folder nor"),
    ],
    ids=range(8),
)
def test_bad_zips_are_refused(tmp_path, content, message):
    path = write_files(tmp_path, {"all.zip": content}) / "all.zip"
    with pytest.raises(ClassroomError, match=message), open_submissions(path):
        pass


def test_a_zip_that_unpacks_to_more_than_the_limit_is_refused(tmp_path):
    path = write_files(tmp_path, {"all.zip": zipped({"a.ipynb": b"0" * 1001})}) / "all.zip"
    with _uploads.open_files(path, [], max_bytes=1001) as files:
        assert len(files) == 1
    with (
        pytest.raises(ClassroomError, match="more than the limit"),
        _uploads.open_files(path, [], max_bytes=1000),
    ):
        pass
