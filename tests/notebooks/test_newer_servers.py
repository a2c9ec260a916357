"""The lessons' notes on newer servers hold transcripts, which Redis 8 must bear out."""

import re

import pytest

from helpers._backends import RealDatabase
from helpers._system import lessons
from helpers.cli._notebooks import read_notebook
from helpers.lab._magic import Console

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
