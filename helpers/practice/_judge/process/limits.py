"""What a check demands besides the right result: stored data, round trips, sizes and TTLs."""

from helpers.practice._authoring import Bits, Check, Database, Sketch, ZSet, same_stored
from helpers.practice._judge.process.failure import CaseFailure
from helpers.practice._judge.process.metering import Executed, cost_of, leaves
from helpers.practice._judge.process.remote import RemoteCall
from helpers.practice._judge.verdict import Mistake


def enforce_on_call(check: Check, call: RemoteCall, db: Database) -> None:
    in_scripts = [inner for command in call.executed for inner in command.inner]
    for command in [*call.commands, *(inner.words for inner in in_scripts)]:
        if (name := command[0].decode(errors="replace").upper()) in check.forbid:
            where = "" if command in call.commands else ", also inside a script"
            raise _over("forbidden command", f"this exercise asks you to do without {name}{where}.")
    if "KEYS" in check.forbid and any(map(_scans_everything, call.executed)):
        text = "one script scans every key. That blocks Redis for as long as KEYS does."
        raise _over("forbidden command", text)
    if check.round_trips is not None and call.round_trips > check.round_trips:
        text = f"it took {call.round_trips} round trips. The limit is {check.round_trips}."
        raise _over("too many round trips", text)
    cost = cost_of(call.executed)
    if check.max_commands is not None and cost.commands > check.max_commands:
        where = ", counting those in a script" if in_scripts else ""
        text = f"Redis ran {cost.commands:,} commands{where}. The limit is {check.max_commands}."
        raise _over("too many commands", text)
    for spent, limit, unit in [
        (cost.values, check.max_fetched, "values"),
        (cost.size, check.max_bytes, "bytes"),
    ]:
        if limit is not None and spent > limit:
            text = f"Redis read {spent:,} {unit} for it. The limit is {limit:,}. {cost.note}"
            raise _over("fetches too much", text.strip())
    if check.fetch_only_result:
        members = {member for board in db.values() if isinstance(board, ZSet) for member in board}
        values = leaves([command.reply for command in call.executed])
        fetched = {value.decode(errors="replace") for value in values if isinstance(value, bytes)}
        if spare := sorted((members & fetched) - set(leaves(call.result))):
            text = f"Redis sent back {spare[0]!r}, which is no part of it."
            raise _over("fetches too much", text)


def _scans_everything(script: Executed) -> bool:
    pages = [each for each in script.inner if each.name == b"SCAN" and type(each.reply) is list]
    return bool(pages) and pages[0].words[1] == pages[-1].reply[0] == b"0"


def _over(kind: str, reason: str) -> CaseFailure:
    return CaseFailure(kind, f"The result is right, but {reason}", is_over_limit=True)


def looks_at_contents(check: Check) -> bool:
    limits = (check.max_keys, check.max_members, check.max_ttl, check.inspect)
    return any(limit is not None for limit in limits)


def enforce_on_contents(check: Check, db: Database) -> None:
    if check.max_keys is not None and len(db) > check.max_keys:
        raise CaseFailure(
            "too many keys", f"Keys stored: {len(db)}. The limit is {check.max_keys}."
        )
    for key, value in db.items():
        has_members = isinstance(value, dict | set | list) and not isinstance(value, Bits | Sketch)
        if check.max_members is not None and has_members and len(value) > check.max_members:
            text = f"Members in {key}: {len(value)}. The limit is {check.max_members}."
            raise CaseFailure("too many members", text)
        if check.max_ttl is not None:
            if (ttl := db.ttl(key)) is None:
                raise _no_ttl(key)
            if ttl > check.max_ttl + 0.001:
                text = f"{key} expires in {ttl:.12g} s. The limit is {check.max_ttl:.12g} s."
                raise CaseFailure("TTL too long", text)
    if check.inspect and (complaint := check.inspect(db)):
        raise CaseFailure(check.title, complaint)


def difference(model: Database, db: Database, ttl_slack: float) -> tuple[str, CaseFailure] | None:
    """The first key on which the server and the model disagree, and how."""
    for key in sorted(model.keys() - db.keys()):
        return key, CaseFailure("missing key", f"The key {key} should exist now, and does not.")
    for key in sorted(db.keys() - model.keys()):
        if not (isinstance(db[key], str) and db[key] and not db[key].strip("\0")):  # all bits 0
            return key, CaseFailure(
                "leftover key", f"The key {key} is left over: it should not exist."
            )
    for key in sorted(model):
        wanted, found = model.ttl(key), db.ttl(key)
        if not same_stored(model[key], db[key]):
            return key, CaseFailure(
                Mistake.WRONG_DATA, f"The key {key} holds the wrong data afterwards."
            )
        if wanted is not None and found is None:
            return key, _no_ttl(key)
        if found is not None and (wanted is None or abs(wanted - found) > ttl_slack):
            return key, CaseFailure("wrong TTL", f"The key {key} has the wrong TTL.")
    return None


def _no_ttl(key: str) -> CaseFailure:
    return CaseFailure("no TTL", f"The key {key} has no TTL, so it will never expire.")
