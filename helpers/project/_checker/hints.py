"""Hints for failures whose cause can be seen in the answer, whichever test they happen in."""

from collections.abc import Sequence

from helpers.project._checker.answers import NOT_A_BOOLEAN, NOT_A_LIST, NOT_A_NUMBER, NOT_JSON
from helpers.project._checker.proxy import LOST, Sent, is_error

MIN_TIMEOUT = 5
HUNG_UP = (
    "Your service closed its connection while it was waiting for Redis's reply. The checker delays "
    f"some commands on purpose, so set your client's timeout to at least {MIN_TIMEOUT} seconds."
)
IN_PROCESS = (
    "A worker answered without asking Redis. What one worker keeps in its own memory, "
    "the other cannot see."
)
WITHOUT_FAULT = (
    "This also goes wrong with one request at a time and no fault, so the cause is not a race or "
    "a fault."
)
GAVE_UP = (
    "The other worker changed the data several times, and this request gave up. Repeat a WATCH "
    "loop until it succeeds, or use a Lua script, which needs no loop."
)
CLIENT_RETRIES = (
    "If your code has no retry loop, then your Redis client retries by itself. Turn its retries "
    "and its offline queue off."
)
SENT_AGAIN = (
    "The command had run when its reply was lost, and your service sent it again. Answer 503 "
    f"instead. {CLIENT_RETRIES} In redis-py, r.transaction() retries too."
)
WROTE_WHEN_FULL = (
    "Once a script has run any write, even a delete, a full Redis allows its later writes. Begin "
    "the script with a #!lua line, and use allow-oom only where a script leaves nothing behind."
)
_READ_WHEN_FULL = (
    "A full Redis refused a command of this read. It refuses to store a temporary key, and version "
    "7.0 refuses everything inside MULTI. A script with the flag no-writes or allow-oom still runs."
)
_WRITE_WHEN_FULL = (
    "Redis refused a command with an OOM error. Catch it, and answer 503. In a transaction, your "
    "client may report it as EXECABORT."
)
_NOT_CAUGHT = "The connection to Redis failed. Catch your client's error, and answer 503."
_NO_SCRIPT = "A Redis that has restarted has forgotten your scripts. Load them again on NOSCRIPT."
_BY_STATUS = {
    405: "The path exists, but not for this HTTP method.",
    422: "FastAPI answers 422 to a bad request, and the contract wants 400. Add an exception "
    "handler for RequestValidationError.",
    500: "Status 500 means an error that your code did not catch. The log should say what broke.",
}
_BY_MESSAGE = {
    NOT_A_NUMBER: "Redis sends many of its numbers as text. Convert them before you answer.",
    NOT_A_BOOLEAN: "Redis says yes and no with 1 and 0. JSON has true and false.",
    NOT_A_LIST: "An empty list is [] in JSON. In Go, a nil slice becomes null, so use make.",
    NOT_JSON: "Answer with a JSON object, as the stage's contract shows.",
    " is missing": "Compare the names in your answer with those in the stage's contract.",
}


def hint_for(message: str, statuses: Sequence[int], sent: Sequence[Sent], is_cut_off: bool) -> str:
    """Empty if the cause cannot be seen. ``sent`` has the commands of the latest request."""
    if 500 in statuses and is_cut_off:
        return _NOT_CAUGHT
    if max(statuses, default=0) >= 500 and sent and is_error(sent[-1].reply, "NOSCRIPT"):
        return _NO_SCRIPT
    if any(is_error(each.reply, "OOM") for each in sent):
        return _READ_WHEN_FULL if message.startswith("GET") else _WRITE_WHEN_FULL
    if 404 in statuses and not sent:
        return "The service answered 404 without asking Redis. Does it have this route?"
    found = [_BY_STATUS[status] for status in statuses if status in _BY_STATUS]
    found += [hint for part, hint in _BY_MESSAGE.items() if part in message]
    if found:
        return found[0]
    if 503 in statuses and not is_cut_off:
        return "The service answered 503, but Redis was available. Log the error that you catch."
    return ""


def repeats_lost_command(sent: Sequence[Sent]) -> bool:
    return any(
        lost.reply is LOST and any(later.words == lost.words for later in sent[at + 1 :])
        for at, lost in enumerate(sent)
    )
