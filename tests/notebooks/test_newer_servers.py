"""The lessons' notes on newer servers hold transcripts, which Redis 8 must bear out."""

import re

import pytest

from helpers._backends.real import RealDatabase
from helpers._system import lessons
from helpers.cli._notebooks import read_notebook
from helpers.lab._magic import Console
from helpers.lab._recordings import load

TRANSCRIPTS = [
    pytest.param(transcript, id=f"{lesson.stem}-{transcript.split()[1]}")
    for lesson in lessons()
    for cell in read_notebook(lesson).cells
    for transcript in re.findall(r"^```redis\n(.*?)^```", cell.source, re.DOTALL | re.MULTILINE)
]


@pytest.mark.parametrize("transcript", TRANSCRIPTS)
def test_redis_8_replies_as_the_note_says(transcript, shared_server):
    server = shared_server("redis8")
    server.client().flushall()
    database = RealDatabase(server.url, private=True)
    console = Console(database.session)
    try:
        commands = re.findall(r"^> (.+)", transcript, re.MULTILINE)
        assert "".join(f"> {line}\n{console.run(line)}" for line in commands) == transcript
    finally:
        console.close()
        database.close()


def test_a_large_set_of_ids_takes_about_half_the_memory(shared_server):
    """Lesson 3 says so, against its recording. Only the growth of the whole server shows it."""
    r = shared_server("redis8").client()
    r.flushall()
    before = r.info("memory")["used_memory"]
    r.eval("for id = 1, 250000 do redis.call('SADD', KEYS[1], id) end", 1, "ids")
    grown = r.info("memory")["used_memory"] - before
    recorded = load("bitmap_memory")["rows"][-1]
    assert 0.4 < (grown / 250_000) / (1000 * recorded["set (KB)"] / recorded["players"]) < 0.7
    r.flushall()
