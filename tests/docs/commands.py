"""The shell commands that the docs show, and what the tests do about each."""

import re

from helpers.lab._recordings import measurement_names
from tests.docs.pages import blocks, prose

PROGRAMS = r"python3?|keeping-score|pytest|jupytext|jupyter|ruff|pip|uv|git|apt|brew|curl|docker"
INLINE = re.compile(rf"`((?:{PROGRAMS}) [^`]+|\.ci/[^`]+|lint-imports)`")
# A here-document, a loop, or a line with its continuations.
COMMAND = re.compile(r"^(?:[^\n]*<<'END'\n.*?^END|for .*?^done|\S(?:\\\n|[^\n])*)", re.M | re.S)

# Too long, or it installs things or edits the course: the named test or CI step runs it instead.
COVERED = {
    r"python start\.py test$": "tests/cli/test_launcher.py::test_it_installs_once_and_hands_over",
    r"python -m pip install -r requirements\.txt$": (
        "tests/cli/test_launcher.py::test_with_only_python_it_fetches_uv_and_pip_finishes_if_uv_cannot"
    ),
    r"python -m pip install /path/to/keeping-score$": (
        "tests/cli/test_installed.py::test_installed_course_starts_and_runs_a_lesson"
    ),
    r"python -m pip install /path/to/keeping-score/library$": (
        "tests/cli/test_installed.py::test_the_library_needs_only_redis_py"
    ),
    r"(keeping-score|python start\.py) demo$": (
        "tests/cli/test_demo.py::test_it_runs_with_nothing_installed_and_stops_on_ctrl_c"
    ),
    r"python start\.py demo --kafka ": (
        "tests/cli/test_demo.py::test_on_the_mock_and_a_local_cluster"
    ),
    r"keeping-score project (new|check) ": (
        "tests/project/test_command.py::test_the_starter_passes_only_the_first_stage"
    ),
    r"keeping-score project play ": (
        "tests/project/test_play.py::test_the_page_shows_the_faults_of_an_early_service"
    ),
    r"keeping-score mutate ": (
        "tests/practice/test_mutants.py::test_the_command_fails_on_a_survivor_or_an_unknown_name"
    ),
    r"keeping-score refresh --check$": (
        "tests/cli/test_refresh.py::test_check_fails_on_a_stale_lesson_and_changes_nothing"
    ),
    r"keeping-score refresh\b": "tests/cli/test_refresh.py::test_a_second_refresh_gives_no_diff",
    r"keeping-score grade DIR ": "tests/classroom/test_grade.py::test_a_mixed_class",
    rf"python -m tests\.benchmarks ({'|'.join(measurement_names())})\b": (
        "tests/lab/test_recordings.py::test_a_learner_can_measure_again"
    ),
    r"python -m tests\.benchmarks --docs$": (
        "tests/lab/test_recordings.py::test_the_performance_page_shows_the_current_recordings"
    ),
    r"python -m tests\.browser\.look ": (
        "tests/browser/test_jupyterlab.py::test_each_sitting_runs_and_its_widgets_respond"
    ),
    r"python docs/site/build\.py$": ".ci/run::python docs/site/build.py",
    r"(keeping-score|python start\.py) get-redis$": (
        "tests/cli/test_real_server.py::test_the_fetched_server_is_found_by_everything"
    ),
    r"(keeping-score|python start\.py) redis-cli\b": (
        "tests/cli/test_real_server.py::test_redis_cli_sees_a_running_notebooks_keys"
    ),
    r"\.ci/wheels$": ".ci/run::.ci/wheels",
    r"\.ci/windows short$": ".ci/run::.ci/windows short",
    r"lint-imports$": ".ci/run::lint-imports",
    r"\.ci/install-kafka\b": ".ci/run::.ci/install-kafka",
}

NOT_RUN = {
    r"python -m tests\.benchmarks ": "a benchmark needs an idle machine; its options are checked",
    r"\.ci/run( install)?$": "it is what runs these tests",
    r"\.ci/windows$": "it is too slow for every run of CI, which runs its first part",
    r"\.ci/lock$": "it asks the package index, and rewrites the locks",
    r"python -m tests\.notebooks\.record_operations$": "it replaces a recording of the course",
    r"docker ": "it needs Docker, and its page says that it is untested",
    r"git pull$": "it needs the reader's own clone",
}


def shown(text):
    """The commands in a page's shell blocks, in order, and then those within its sentences."""
    found = [
        command.removeprefix("$ ")
        for block in blocks(text, "sh", "console", "bash", "shell")
        for command in COMMAND.findall(block)
        if not command.startswith("#")
    ]
    return found + [" ".join(command.split()) for command in INLINE.findall(prose(text))]


def look_up(command, table):
    command = re.sub(r"\s+# .*", "", command)
    return next((value for pattern, value in table.items() if re.match(pattern, command)), None)
