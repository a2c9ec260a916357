"""``project play``: its audit, its buttons on right and wrong services, and its page."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from helpers._backends import LOOPBACK, wait_until
from helpers._system import has_ended, kill_tree
from helpers.cli._pages.play import PlayPage
from helpers.lab import web
from helpers.project import OPENING, Checker, write_project
from helpers.project._play.audit import Audit
from helpers.project._stages import award
from tests.browser.driver import chromium, expect, need_browser
from tests.support.command import PROGRAM, keeping_score

STAGE_3 = """
SCORES = {}

@app.post("/awards")
def award():
    id, player, points = (request.json[name] for name in ("id", "player", "points"))
    %s
    return {"score": int(SCORES.get(player) or r.zscore("board", player))}

@app.get("/top")
def top():
    rows = SCORES.items() or r.zrange("board", 0, -1, withscores=True)
    rows = sorted(rows, key=lambda row: row[::-1], reverse=True)[:int(request.args.get("n", 10))]
    ranks = [1 + sum(other > score for _, other in rows) for _, score in rows]
    return {"players": [dict(player=p, score=int(s), rank=k) for (p, s), k in zip(rows, ranks)]}
"""
READ_THEN_WRITE = 'r.zadd("board", {player: (r.zscore("board", player) or 0) + points})'
ID_THEN_POINTS = 'r.set(id, 1, nx=True) and r.zincrby("board", points, player)'
IN_MEMORY = "SCORES[player] = SCORES.get(player, 0) + points"
MARKUP = "<img src=x onerror=alert(1)>"
TRENDING = f"""
@app.get("/trending")
def trending():
    return {{"articles": [{{"article": "{MARKUP}", "shares": 7}}]}}
"""


def early_service(folder, write, more=""):
    write_project(folder)
    starter = (folder / "app.py").read_text()
    (folder / "app.py").write_text(
        starter.replace("# Your routes go here.", STAGE_3 % write + more)
    )
    return folder


@contextmanager
def game(folder):
    """Yields a function that presses buttons, and waits for a state of the game."""

    def play(*buttons, until):
        for button in buttons:
            assert page.app.test_client().post(f"/{button}", json={}).status_code == 200
        wait_until(lambda: page.update() or (page.state and until(page.state)), "the game", 120)
        return page.state

    with Checker(folder) as checker:
        assert checker.check(OPENING).passed
        checker.play()
        page = PlayPage(checker)
        yield play


def settled(faults):
    return lambda state: sum("has now earned" in text for *_, text in state["events"]) >= faults


@contextmanager
def command(folder):
    """Yields the process and its address. Then it must end, with all that it started."""
    if sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl+C to one process")
    arguments = [*PROGRAM, "project", "play", folder, "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(
                found[0] for line in process.stdout if (found := re.search(r"http\S+", line))
            )
            children = psutil.Process(process.pid).children(recursive=True)
            yield process, url, children
            wait_until(lambda: all(map(has_ended, children)), "its processes to end")
        finally:
            kill_tree(process)


@pytest.mark.parametrize(
    ("score", "lost", "doubled"), [(90, 10, 0), (100, 0, 0), (130, 0, 0), (160, 0, 30)]
)
def test_an_unanswered_award_may_count_once_or_not_at_all(score, lost, doubled):
    audit, unanswered = Audit(), award("ada", 30)
    audit.note(award("ada", 100), True)
    audit.note(unanswered, False)
    audit.compare({"ada": score})
    assert (audit.report()["lost"], audit.report()["doubled"]) == (lost, doubled)
    audit.note(unanswered, True)
    audit.compare({"ada": score})
    assert audit.report()["doubled"] - audit.report()["lost"] == score - 130


def test_the_starter_is_told_what_it_lacks(tmp_path):
    write_project(tmp_path)
    said = keeping_score("project", "play", tmp_path, exit_code=1)
    assert '"POST /awards HTTP/1.1" 404' in said
    assert "stages 1 to 3" in said


@pytest.mark.parametrize(
    "options",
    [
        {"data": {"a": "form"}},
        {"json": {}, "headers": {"Origin": "http://example.com"}},
        {"json": {}, "headers": {"Host": "example.com"}},
    ],
)
def test_another_site_cannot_press_a_button(options, tmp_path):
    write_project(tmp_path)
    client = PlayPage(Checker(tmp_path)).app.test_client()
    assert client.post("/kill", json={}, headers={"Origin": "http://localhost"}).status_code == 200
    assert client.post("/kill", **options).status_code in (400, 403)


@pytest.mark.thorough
def test_the_solution_survives_every_button_at_once(tmp_path):
    write_project(tmp_path, solution=True)
    with game(tmp_path) as play:
        state = play(*["kill", "cut", "burst"] * 3, until=settled(3))
    assert (state["lost"], state["doubled"], state["findings"]) == (0, 0, [])
    assert state["boards"]["trending"]["body"]["articles"]


@pytest.mark.thorough
def test_a_second_kill_comes_between_the_id_and_the_points(tmp_path):
    with game(early_service(tmp_path, ID_THEN_POINTS)) as play:
        assert play("kill", until=settled(1))["findings"] == []
        state = play("kill", until=settled(2))
    assert state["findings"] == ["kill"]
    assert state["lost"] > 0 == state["doubled"]


@pytest.mark.thorough
def test_scores_in_memory_are_lost_and_a_closed_terminal_leaves_nothing(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with command(early_service(tmp_path, IN_MEMORY)) as (process, url, _):
        wait_until(lambda: web.get(f"{url}state").json()["findings"] == ["none"], "lost points")
        assert list(temporary.glob("*/data"))
        process.send_signal(signal.SIGHUP)
    assert not list(temporary.iterdir())


@pytest.mark.thorough
def test_a_port_in_use_is_a_short_error(tmp_path):
    early_service(tmp_path, IN_MEMORY)
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        said = keeping_score("project", "play", tmp_path, "--port", port, exit_code=1)
    assert f"cannot listen on port {port}" in said


@pytest.mark.thorough
def test_the_page_shows_the_faults_of_an_early_service(tmp_path, pytestconfig):
    need_browser(pytestconfig)
    from playwright.sync_api import sync_playwright

    with (
        command(early_service(tmp_path, READ_THEN_WRITE, TRENDING)) as (process, url, children),
        sync_playwright() as playwright,
        chromium(playwright) as browser,
    ):
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto(url)
        expect(page.locator("#all tbody tr")).to_have_count(10)
        expect(page.locator("#trending td")).to_have_text(["1", MARKUP, "7"])
        expect(page.get_by_text("This appears after stage 5")).to_be_visible()
        verdict = page.get_by_role("status")
        expect(verdict).to_have_text("No point was lost or doubled")

        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#redis")).to_contain_text("Cut off")
        expect(verdict).to_have_text("Points were doubled")
        expect(page.get_by_text("See stage 14")).to_be_visible()
        expect(page.get_by_text("See stage 13")).to_be_hidden()

        page.get_by_role("button", name="Send a burst").click()
        expect(verdict).to_have_text("Points were lost and doubled")
        expect(page.get_by_text("See stage 13")).to_be_visible()

        page.get_by_role("button", name="Kill a worker").click()
        expect(page.locator("#worker-0")).to_contain_text("Down")
        expect(page.get_by_role("log")).to_contain_text("Worker A has restarted")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        children += psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert re.search(r"Points lost: [1-9]", process.communicate(timeout=60)[0])
        assert process.returncode == 0
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
