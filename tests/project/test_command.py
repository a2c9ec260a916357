"""``keeping-score project``, and the texts that it hands out."""

import json
import re
from collections import defaultdict

import jsonschema
import pytest
import yaml

from helpers.project import STAGES, project_files
from helpers.project._folder import read_settings
from helpers.project._model import ROUTES, Game
from helpers.project._steps import (
    Contention,
    Fault,
    FaultKind,
    Race,
    RedisFull,
    RedisOutage,
    Request,
    Wait,
)
from tests.support.command import keeping_score

TEXTS = {path.as_posix(): content.decode() for path, content in project_files().items()}
API = yaml.safe_load(TEXTS["openapi.yaml"])


def test_the_starter_passes_only_the_first_stage(tmp_path):
    course, report = tmp_path / "course", tmp_path / "report.json"
    keeping_score("start", course, "--copy-only")
    keeping_score("project", "new", course / "game")
    said = keeping_score("project", "check", course / "game", "--json", report, exit_code=1)
    assert "POST /awards: the status is 404, and should be 200." in said
    assert "02-awards.md" in said
    data = json.loads(report.read_text())
    assert data["version"] == 1
    assert [(each["number"], each["title"], each["passed"]) for each in data["stages"]] == [
        (1, "Start", True),
        (2, "Award points", False),
    ]
    assert "The final project: 1 of 19 stages  ●○" in keeping_score("progress", course)


def test_a_project_outside_a_work_folder_is_checked_where_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keeping_score("project", "new", ".")
    said = keeping_score("project", "check", "--stage", 1)
    assert "passed" in said and "`progress` will not show it" in said


@pytest.mark.parametrize("options", [[], ["--solution"]])
def test_nothing_is_overwritten(options, tmp_path):
    (tmp_path / "app.py").write_text("mine")
    assert "nothing was written" in keeping_score("project", "new", tmp_path, *options, exit_code=1)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("app.py", "mine")]


def test_a_gitignore_of_ones_own_is_kept(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    keeping_score("project", "new", tmp_path)
    assert (tmp_path / ".gitignore").read_text() == "mine" and (tmp_path / "app.py").is_file()


@pytest.mark.parametrize("settings", [None, "", "start = python app.py", "start = 7"])
def test_a_missing_start_command_is_explained(settings, tmp_path):
    if settings is not None:
        (tmp_path / "project.toml").write_text(settings)
    assert 'start = "python app.py"' in keeping_score("project", "check", tmp_path, exit_code=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_notepad_saves_them(encoding, tmp_path):
    (tmp_path / "project.toml").write_bytes('start = "python zoë.py"\r\n'.encode(encoding))
    assert read_settings(tmp_path).start == "python zoë.py"


@pytest.mark.parametrize(
    ("line", "told"), [('biuld = "make"', "unknown key 'biuld'"), ("build = 7", "one command")]
)
def test_a_wrong_setting_is_refused(line, told, tmp_path):
    (tmp_path / "project.toml").write_text(f'start = "python app.py"\n{line}')
    assert told in keeping_score("project", "check", tmp_path, exit_code=1)


def test_a_stage_shows_what_it_used_of_its_budget(tmp_path):
    keeping_score("project", "new", tmp_path, "--solution")
    assert (tmp_path / ".gitignore").is_file() and (tmp_path / "DESIGN.md").is_file()
    said = keeping_score("project", "check", tmp_path, "--stage", 3)
    assert "GET /top: 2 commands (budget 10)" in said and "GET /top: 7 values (budget 40)" in said
    assert not (tmp_path / "checker-report.md").exists()


def test_bad_options(tmp_path):
    assert "1 to 19" in keeping_score("project", "check", tmp_path, "--stage", 0, exit_code=2)
    said = keeping_score("project", "check", tmp_path, "--redis", "redis://:secret@x", exit_code=2)
    assert "only 'local'" in said and "secret" not in said


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_each_stage_has_a_text_that_states_its_budgets(stage):
    text = TEXTS[stage.text]
    assert text.startswith(f"# Stage {stage.number}. {stage.title}\n")
    minutes = re.search(r"About (\d+) minutes\. It draws on lessons? \d", text)[1]
    assert 15 <= int(minutes) <= 45 or stage.name == "ledger"  # It replaces the whole write path.
    assert re.search(rf"\({stage.text}\) \|.*\| {minutes} \|", TEXTS["README.md"])
    assert text.count("<details>") == 3
    for action in (action for case in stage.cases for action in case.actions):
        for unit, name in {
            "items": "at_most",
            "commands": "max_commands",
            "values": "max_values",
        }.items():
            if budget := getattr(action, name, None):
                assert f" {budget} {unit}" in " ".join(text.split())


def resolved(part):
    if isinstance(part, list):
        return list(map(resolved, part))
    if isinstance(part, dict) and "$ref" in part:
        _, _, kind, name = part["$ref"].split("/")
        return resolved(API["components"][kind][name])
    return {key: resolved(value) for key, value in part.items()} if isinstance(part, dict) else part


OPERATIONS = {
    f"{method.upper()} {path}": (operation, item["parameters"] + operation.get("parameters", []))
    for path, item in resolved(API["paths"]).items()
    for method, operation in item.items()
    if method != "parameters"
}
# Which shares random traffic can take back depends on its faults, which are not played here.
CASES = [case for stage in STAGES if stage.name != "launch" for case in stage.cases]


def test_the_tests_keep_to_the_openapi_file_and_cover_each_status_of_each_route():
    assert OPERATIONS.keys() == ROUTES.keys()
    tested = set()
    for case in CASES:
        game, now = Game(), case.start
        for action in case.actions:
            now += action.seconds if isinstance(action, Wait) else 0
            if isinstance(action, RedisOutage):
                tested.add((action.request.route, "503"))
            if not isinstance(action, Request):
                continue
            operation, parameters = OPERATIONS[action.route]
            schema = {"properties": {each["name"]: each["schema"] for each in parameters}}
            required = [each["name"] for each in parameters if each.get("required")]
            schema["required"] = required
            if "requestBody" in operation:
                schema = operation["requestBody"]["content"]["application/json"]["schema"]
            assert action.fields.keys() <= schema["properties"].keys()
            assert (
                jsonschema.Draft202012Validator(schema).is_valid(action.fields) == action.is_valid
            )
            answer = game.answer(action, now)
            response = operation["responses"][str(answer.status)]
            if answer.body:
                schema = response["content"]["application/json"]["schema"]
                jsonschema.Draft202012Validator(schema).validate(answer.body)
            tested.add((action.route, str(answer.status)))
    listed = {
        (route, status) for route, (each, _) in OPERATIONS.items() for status in each["responses"]
    }
    assert tested == listed


def test_each_write_gets_each_fault_and_each_read_is_raced_with_a_write():
    met = defaultdict(set)
    for action in (action for case in CASES for action in case.actions):
        match action:
            case Race(first, second) if not second.is_read:
                met[first.route].add(Race)
            case Fault(request, kind):
                met[request.route].add(kind)
            case Contention(request) | RedisOutage(request) | RedisFull(request):
                met[request.route].add(type(action))
    for route in ROUTES:
        wanted = (
            {RedisOutage, RedisFull} if route == "GET /health" else {Race, RedisOutage, RedisFull}
        )
        if route.startswith("POST"):
            wanted |= {Contention, FaultKind.LOST_REPLY, FaultKind.KILL_AFTER}
        assert wanted <= met[route], route
