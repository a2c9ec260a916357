"""No write is applied twice, and no reply lies, with a client whose options are left alone."""

import importlib
import inspect
import pkgutil

import pytest

import tests.once
from helpers.safety import OutcomeUnknown
from tests.support.lossy import Lossy

PACKAGES = [
    *("leaderboard", "ratelimit", "ledger", "checkins", "visitors", "dashboard", "hits"),
    *("trending", "sketch", "followups", "ingest", "serving"),
]
TABLES = [
    importlib.import_module(f"tests.once.{module.name}")
    for module in pkgutil.iter_modules(tests.once.__path__)
    if module.name.startswith("rows_")
]
WRITES = [write for table in TABLES for write in table.WRITES]
READS = {kind: names for table in TABLES for kind, names in table.READS.items()}


@pytest.fixture(scope="module", params=["redis", "cluster"])
def link(request, shared_server):
    server = shared_server(request.param)
    with Lossy(server) as lossy, lossy.client() as r, server.client() as direct:
        yield lossy, r, direct


@pytest.mark.parametrize("row", WRITES, ids=lambda row: row.method)
def test_a_lost_reply_gives_the_true_one_or_says_that_it_is_unknown(link, row):
    lossy, r, direct = link

    def prepared():
        lossy.lose(None)
        direct.flushall()
        return row.prepare(r)

    write, look = prepared()
    before = look()
    lossy.lose(None)
    true_reply, round_trips = write(), lossy.replies
    after = look()
    assert after != before, "this row's write must change what it looks at"

    for trip in range(round_trips):
        write, look = prepared()
        look()
        lossy.lose(trip)
        try:
            assert write() == true_reply
        except OutcomeUnknown:
            if row.in_steps:
                write()
            assert look() in ([after] if row.in_steps else [before, after])
        else:
            assert look() == after
        assert lossy.lost


def talks_to_redis(kind):
    takes = inspect.signature(kind.__init__).parameters
    return (
        "r" in takes
        or kind in READS
        or any(row.method.startswith(f"{kind.__name__}.") for row in WRITES)
    )


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_method_is_listed_as_a_write_or_a_read(package):
    module = importlib.import_module(f"helpers.{package}")
    public = [getattr(module, name) for name in module.__all__]
    written = {row.method.split()[0] for row in WRITES}
    unlisted = [
        f"{kind.__name__}.{name}"
        for kind in public
        if inspect.isclass(kind) and talks_to_redis(kind)
        for name, _ in inspect.getmembers(kind, callable)
        if not name.startswith("_")
        and name not in READS.get(kind, ())
        and f"{kind.__name__}.{name}" not in written
    ]
    assert unlisted == []
