"""Your turn, in lesson 9."""

from helpers.practice.authoring import YourTurn, ZSet, call, given

# ---------------------------------------------------------------------------------------------
correction = YourTurn(
    "correction",
    hint="Add up what this player has had so far. The new line makes up the difference.",
)


@correction.starter
def _(awards, player, should_have):
    return ...


@correction.solution
def _(awards, player, should_have):
    """The mistake stays in the ledger, and so does the line that put it right."""
    return should_have - sum(points for who, points in awards if who == player)


@correction.model
def _(awards, player, should_have):
    for who, points in awards:
        should_have -= points * (who == player)
    return should_have


@correction.check(cases=6)
def _(draw):
    """With the new line, the player's awards add up to what they should have.

    A player may have many awards, or none, and may have been given too much.
    """
    awards = [("ada", draw.integer(30, 90)), ("ben", 80), ("ada", draw.integer(-20, 20))]
    yield call(awards, *draw.each([("ada", 200), ("ben", 50), ("ben", 80), ("cleo", 40)]))


@correction.wrong("many awards")
def _(awards, player, should_have):
    return should_have - dict(awards).get(player, 0)


# ---------------------------------------------------------------------------------------------
to_go = YourTurn(
    "points_to_go",
    hint="The last hat goes to position `hats - 1` from the top. A range can be one member long.",
)


@to_go.starter
def _(r, player, hats):
    return ...


@to_go.solution
def _(r, player, hats):
    """Redis goes straight to a position, however far down the board it is."""
    [(_last_winner, score)] = r.zrange("league", hats - 1, hats - 1, desc=True, withscores=True)
    return max(0, score - r.zscore("league", player))


@to_go.model
def _(db, player, hats):
    league = db.zset("league")
    return max(0, league.descending()[hats - 1][1] - league[player])


@to_go.check(cases=1)
def _(draw):
    """How far behind the last winner of a hat.

    Whoever is level or ahead has 0 to go.
    """
    yield given("league", ZSet({"ada": 100, "ben": 80, "cleo": 55, "dev": 55, "eli": -5}))
    hats = draw.each([2, 1, 3, 5])
    for player in ["eli", "cleo", "ada"]:
        yield call(player, hats)


@to_go.wrong("0 to go")
def _(r, player, hats):
    score = r.zrange("league", hats - 1, hats - 1, desc=True, withscores=True)[0][1]
    return score - r.zscore("league", player)


@to_go.wrong("the last winner")
def _(r, player, hats):
    score = r.zrange("league", 0, hats, desc=True, withscores=True)[-1][1]
    return max(0, score - r.zscore("league", player))


# ---------------------------------------------------------------------------------------------
accepted = YourTurn(
    "accepted",
    hint="With the bookmark at 3, suppose that you took award 5. Would 4 ever be in the outbox "
    "again?",
)


@accepted.starter
def _(bookmark, offers):
    applied = []
    for position in offers:
        if position > bookmark:  # mend this line
            applied.append(position)
            bookmark = position
    return applied


@accepted.solution
def _(bookmark, offers):
    """An award that comes early is still in the outbox. One that is jumped over is not."""
    applied = []
    for position in offers:
        if position == bookmark + 1:
            applied.append(position)
            bookmark = position
    return applied


@accepted.model
def _(bookmark, offers):
    wanted, rest = [], list(offers)
    while (position := bookmark + len(wanted) + 1) in rest:
        wanted.append(position)
        rest = rest[rest.index(position) :]
    return wanted


@accepted.check(cases=1)
def _(draw):
    """No award is applied twice, and none is jumped over."""
    yield call(3, draw.each([[4, 5], [4, 4, 5, 4], [5, 4, 5], [2, 3], [4, 6], []]))
    yield call(0, [2, 1, 2, 1, 3])


@accepted.wrong("applied twice")
def _(bookmark, offers):
    applied = []
    for position in offers:
        if position != bookmark:
            applied.append(position)
            bookmark = position
    return applied


# ---------------------------------------------------------------------------------------------
lost = YourTurn(
    "lost_awards",
    hint="An award is safe if the query saw it, and also if it is still in the outbox after the "
    "swap. Which positions are neither?",
)


@lost.starter
def _(read_to, bookmark):
    return ...


@lost.solution
def _(read_to, bookmark):
    """The bookmark says that the board has these awards, and the draft never heard of them."""
    return list(range(read_to + 1, bookmark + 1))


@lost.model
def _(read_to, bookmark):
    return [position for position in range(bookmark + 1) if position > read_to]


@lost.check(cases=1)
def _(draw):
    """The awards that are neither in the draft nor in the outbox."""
    yield call(*draw.each([(3, 4), (3, 3), (10, 14), (0, 2), (5, 3)]))


@lost.wrong("neither in the draft")
def _(read_to, bookmark):
    return list(range(read_to, bookmark))


# ---------------------------------------------------------------------------------------------
disagree = YourTurn(
    "disagree",
    hint="`expected | found` has the players of both. `.get(player)` is `None` for a missing one, "
    "which is not equal to 0.",
)


@disagree.starter
def _(expected, found):
    return sorted(player for player in found if found[player] != expected[player])


@disagree.solution
def _(expected, found):
    """Going through one store alone can never find a player whom that store has lost."""
    players = expected | found
    return sorted(player for player in players if found.get(player) != expected.get(player))


@disagree.model
def _(expected, found):
    return sorted({player for player, _ in expected.items() ^ found.items()})


@disagree.check(cases=1)
def _(draw):
    """Everyone whose two scores differ, or who is in only one store.

    A score of 0 is not the same as no score.
    """
    changes = [{}, {"ben": 120.0, "ada": 1.0}, {"ben": None}, {"abe": 40.0}]
    change = draw.each([*changes, {"cleo": None}, {"zoe": 0.0}])
    found = {"ben": 80.0, "ada": 100.0, "cleo": 0.0} | change
    present = {player: score for player, score in found.items() if score is not None}
    yield call({"ben": 80, "ada": 100, "cleo": 0}, present)


@disagree.wrong("only one store")
def _(expected, found):
    return sorted(player for player in found if found[player] != expected.get(player))


@disagree.wrong("not the same as no score")
def _(expected, found):
    players = expected | found
    return sorted(player for player in players if found.get(player, 0) != expected.get(player, 0))
