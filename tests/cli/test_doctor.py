from click.testing import CliRunner

from helpers._backends import free_port
from helpers.cli import doctor, main


def examine(*arguments, **env):
    result = CliRunner().invoke(main, ["doctor", *arguments], env=env, catch_exceptions=False)
    return result.exit_code, result.output


def test_embedded_is_ready_and_redis_url_is_mentioned_not_shown():
    code, output = examine(REDIS_URL="hunter2")
    assert code == 0
    assert "Backend embedded" in output
    assert "ignores it" in output
    assert "hunter2" not in output


def test_local(real):
    code, output = examine("--redis", "local")
    assert (code, "Backend local: a private" in output) == (0, True)


def test_url_is_examined_and_not_changed(real, shared_server):
    url = shared_server("redis").url
    assert examine(COURSE_REDIS=url)[0] == 0
    assert real.keys() == []
    real.set("theirs", 1)
    code, output = examine(COURSE_REDIS=url)
    assert (code, "did not make" in output) == (1, True)
    assert real.keys() == ["theirs"]


def test_unreachable_server():
    code, output = examine(COURSE_REDIS=f"redis://:hunter2@127.0.0.1:{free_port()}")
    assert (code, "Start the server" in output, "hunter2" in output) == (1, True, False)


def test_missing_package(monkeypatch):
    monkeypatch.setattr(doctor, "_PACKAGES", ["redis", "not-a-package"])
    code, output = examine()
    assert (code, "Not installed: not-a-package" in output) == (1, True)
