"""What Redis loses when its process is killed.

For each setting, a new server is sent 2,000 one-point awards, each after the reply to the one
before. It is then killed with no chance to save, and started again in the same folder. The server
with snapshots takes one after three quarters of the awards: `SAVE` stands in for its timer.

Only the process dies. The operating system lives on and still writes out what it was given, so this
does not show what a power cut would lose.
"""

from typing import Any

from helpers._backends import LocalServer
from helpers._core.client import Client

AWARDS = 2_000
SNAPSHOTS = "snapshots"
SETTINGS = {
    "none": (),
    SNAPSHOTS: (),
    "AOF, everysec": ("--appendonly", "yes", "--appendfsync", "everysec"),
    "AOF, always": ("--appendonly", "yes", "--appendfsync", "always"),
}


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    program = r.info("server")["executable"]  # only its program is borrowed: r is never killed
    return [_one_kill(program, setting, max(4, round(AWARDS * scale))) for setting in SETTINGS]


def _one_kill(program: str, setting: str, awards: int) -> dict[str, Any]:
    with LocalServer(program, *SETTINGS[setting]) as server:
        with server.client() as r:
            for number in range(1, awards + 1):
                r.zincrby("league", 1, "ada")
                if setting == SNAPSHOTS and number == awards * 3 // 4:
                    r.save()
        server.kill()
        server.start()
        with server.client() as r:
            kept = int(r.zscore("league", "ada") or 0)
    return {"persistence": setting, "confirmed": awards, "kept": kept, "lost": awards - kept}
