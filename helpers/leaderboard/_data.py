"""What a board knows about its members besides their scores."""

import json
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from helpers._core import checks
from helpers.leaderboard._changes import checked_members
from helpers.leaderboard._store import Store, write_script

MAX_DATA_BYTES = 4_096

_SET_DATA = write_script("set_data")


def write_data(store: Store, data: Mapping[str, Any]) -> int:
    if not isinstance(data, Mapping):
        raise TypeError(f"data must map members to values, not be a {type(data).__name__}")
    pairs = [(member, _as_json(data[member])) for member in checked_members(data)]
    return int(store.run(_SET_DATA, store.keys, store.ttl(), *chain.from_iterable(pairs)))


def read_data(store: Store, members: Iterable[str]) -> dict[str, Any]:
    names = checked_members(members)
    texts = store.r.hmget(store.keys.data, names) if names else []
    return {name: json.loads(text) for name, text in zip(names, texts, strict=True) if text}


def _as_json(value: object) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise type(error)(f"data must be fit for JSON: {error}") from None
    return checks.text("data, as JSON,", text, MAX_DATA_BYTES)
