"""Exercises 4. HyperLogLog

The hat maker has signed, and now everybody wants a figure. Here are six jobs, easiest first.

Where sketches have dates, the key is `uv:<page>:<day>`, such as `uv:/play:2026-03-02`. A `day` is a
Python `date`, which an f-string writes in just that form.
"""

from datetime import date, timedelta
from zlib import adler32

from helpers.practice.authoring import (
    Exercise,
    Sketch,
    ZSet,
    call,
    close_to,
    crash,
    given,
    resend,
    together,
    wait,
)

DAY = 24 * 60 * 60
MONDAY = date(2026, 3, 2)
PAGES = ["/play", "/shop", "/help"]


def audience(draw, fewest=0):
    """Each of these ids has a register to itself, so a sketch of them counts exactly."""
    first = draw.integer(0, 20)
    return Sketch(f"v{first + number}" for number in range(draw.integer(fewest, 12)))


# ---------------------------------------------------------------------------------------------
reach = Exercise(
    "reach",
    title="The length of a campaign",
    prompt="""
        An advert ran on one page for some days. Write `reach(r, page, first, last)`, which
        estimates how many different people visited that page from the day `first` to the day
        `last`, both included. `first` is never after `last`.

        A day with no visitors has no key. Leave nothing new in Redis.
    """,
    example="""
        >>> from datetime import date
        >>> r.pfadd("uv:/play:2026-03-02", "ada", "bo"), r.pfadd("uv:/play:2026-03-03", "bo", "cy")
        (1, 1)
        >>> reach(r, "/play", date(2026, 3, 2), date(2026, 3, 3))
        3
    """,
    hints=[
        "Bo came on both days, so you can't add the days' counts. Which command counts a union?",
        "`first + timedelta(days=n)` is a later day, and `(last - first).days` is the gap. There "
        "is one more day than that.",
        "Make a list of the keys, and pass them all at once: `r.pfcount(*keys)`.",
    ],
    compare=close_to(0.03),
)


@reach.starter
def _(r, page, first, last):
    raise NotImplementedError


@reach.solution
def _(r, page, first, last):
    """
    Given several keys, `PFCOUNT` counts their union and stores nothing, so there is nothing to
    tidy up. A missing key counts as an empty sketch. Stepping with `timedelta`, and not by the
    day's number, carries the range over the end of a month.
    """
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    return r.pfcount(*[f"uv:{page}:{day}" for day in days])


@reach.model
def _(db, page, first, last):
    days = map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
    return len(set().union(*[db.get(f"uv:{page}:{day}", ()) for day in days]))


@reach.check(cases=1)
def _(draw):
    """Both ends are included.

    The last day counts too, also when it is in another month or year.
    """
    page, first = f"/{draw.any_name()}", draw.any_day()
    for number, later in enumerate([-1, 0, 1, 2, 400, 401]):
        yield given(f"uv:{page}:{first + timedelta(days=later)}", Sketch({f"v{number}"}))
    yield given(f"uv:{page}/more:{first}", Sketch({"v9"}))
    for length in [1, 0, draw.each([2, 40, 400])]:
        yield call(page, first, first + timedelta(days=length))


@reach.check(cases=10)
def _(draw):
    """Regulars and quiet days.

    Someone who came on several days counts once. A day with no key adds nobody.
    """
    yield given(f"uv:/shop:{MONDAY}", Sketch({"v0"}))
    yield given(f"uv:/shop:{MONDAY + timedelta(days=1)}", Sketch({"v0"} | audience(draw)))
    yield given(f"uv:/shop:{MONDAY + timedelta(days=3)}", audience(draw))
    yield call("/shop", MONDAY, MONDAY + timedelta(days=draw.integer(1, 5)))
    yield call("/help", MONDAY, MONDAY)


@reach.also_right
def _(r, page, first, last):
    pipe = r.pipeline()
    while first <= last:
        pipe.pfmerge("scratch", f"uv:{page}:{first}")
        first += timedelta(days=1)
    return pipe.pfcount("scratch").delete("scratch").execute()[-2]


@reach.wrong("counts once")
def _(r, page, first, last):
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    return sum(r.pfcount(f"uv:{page}:{day}") for day in days)


@reach.wrong("The last day counts too")
def _(r, page, first, last):
    days = [first + timedelta(days=n) for n in range((last - first).days)]
    return r.pfcount(*[f"uv:{page}:{day}" for day in days])


@reach.wrong("leftover key")
def _(r, page, first, last):
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    r.pfmerge("campaign", *[f"uv:{page}:{day}" for day in days])
    return r.pfcount("campaign")


# ---------------------------------------------------------------------------------------------
gift = Exercise(
    "is_first_visit",
    title="Find the bug: the missing gifts",
    prompt="""
        `is_first_visit(r, visitor)` decides who gets a welcome gift. It should return `True` the
        first time that it is called for a visitor, and `False` ever after. If someone opens two
        tabs at the same moment, exactly one of the calls returns `True`.

        The code below worked on the first morning. Now more and more newcomers write in to ask
        where their gift is. Mend it. You may store whatever you like, under any key.
    """,
    example="""
        >>> [is_first_visit(r, visitor) for visitor in ["ada", "bo", "ada"]]
        [True, True, False]
    """,
    hints=[
        "What exactly does a reply of 0 from `PFADD` tell you?",
        "No sketch can answer this. You need something that keeps the names.",
        "Asking and then adding leaves a gap for the other tab. The reply of `SADD` does both.",
    ],
    points=2,
    layout="free",
)


@gift.starter
def _(r, visitor):
    return r.pfadd("welcomed", visitor) == 1


@gift.solution
def _(r, visitor):
    """
    `PFADD` replies 1 only when a visitor beats the record in their register. A newcomer who lands
    behind an equal or longer wait changes nothing, and looks just like a regular.

    A promise to each person needs a record of each person, so this is a job for a set, and its
    memory is the price. `SADD` tests and adds in one command, so two tabs can't both be first.
    """
    return r.sadd("welcomed", visitor) == 1


@gift.model
def _(db, visitor):
    is_new = visitor not in db
    db[visitor] = "welcomed"
    return is_new


# Under Redis's hash, the two ids of each pair have the same register and the same wait.
LOOKALIKES = [("v41", "v121"), ("v135", "v162"), ("v384", "v400"), ("v234", "v498")]


@gift.check(cases=3)
def _(draw):
    """One gift each, for ever.

    Return True for a visitor's first call, and False for every later one.
    """
    for visitor in ["ada", "bo", "ada", "ada"]:
        yield call(visitor)
    yield wait(draw.each([DAY, 36_500 * DAY]))
    for _ in draw.repeat(1, 3):
        yield call(draw.choice(["ada", "bo", "cy"]))
    yield call("ada")


@gift.check(cases=4)
def _(draw):
    """Every newcomer gets a gift.

    These two ids land in the same register with the same wait, so no sketch can tell them apart.
    """
    for visitor in draw.each(LOOKALIKES):
        yield call(visitor)


@gift.check(cases=2)
def _(draw):
    """Two tabs at once.

    Use one command that both adds the visitor and says whether they were new.
    """
    visitor = draw.player()
    yield together(call(visitor), call(draw.each([visitor, "zoe"])))


@gift.check(cases=1)
def _(draw):
    """Names that are nearly the same.

    Keep each name whole and as it was given. Tidying it or shortening it makes two people one.
    """
    name = draw.any_name()
    long = name * 40
    alike = [name + "!", name, name.upper() + " ", name + " ", long + "1", long + "2", name[::-1]]
    # "plumless" and "buckeroo" have the same CRC-32.
    for visitor in [*alike, "Eve", "eve", "7", "07", "plumless", "buckeroo", name]:
        yield call(visitor)


def room_for_everyone(db):
    """To show a clash would take thousands of calls, so this looks at what is kept of a name."""
    if not db or any("visitor-" in key for key in db):
        return None
    if all(isinstance(value, str) and "\0" in value for value in db.values()):
        return "All that you store is bits, and two names can land on the same one."
    lists = [value for value in db.values() if type(value) in (set, dict, list, ZSet)]
    if lists and all(len(member) < 12 for members in lists for member in members):
        return "You store only a short part or hash of each name, and two names can share that."
    return None


@gift.check(inspect=room_for_everyone, cases=1)
def _(draw):
    """However many visitors come.

    There are more names than bits or short hashes, so sooner or later a newcomer is taken for
    somebody else.
    """
    for number in range(3):
        yield call(f"visitor-{number}@puffin-dash.example")


@gift.also_right
def _(r, visitor):
    return r.incr(f"visits:{visitor}") == 1


@gift.wrong("no sketch can tell them apart")
def _(r, visitor):
    pipe = r.pipeline().pfcount("welcomed").pfadd("welcomed", visitor).pfcount("welcomed")
    before, _, after = pipe.execute()
    return after > before


@gift.wrong("Another client can run between")
def _(r, visitor):
    if r.sismember("welcomed", visitor):
        return False
    r.sadd("welcomed", visitor)
    return True


@gift.wrong("more names than bits")
def _(r, visitor):
    return not r.setbit("welcomed", adler32(visitor.encode()) % 99_991, 1)


# ---------------------------------------------------------------------------------------------
report = Exercise(
    "morning_report",
    title="Make it one round trip: the morning report",
    prompt="""
        `morning_report(r, pages, day)` returns a pair: a dictionary from each of `pages` to its
        visitors on `day`, and the number of different people who saw any of those pages. There is
        always at least one page.

        The code below is right, but it waits for Redis twice for each page, and twice more. Make
        it **one round trip**, and leave nothing new in Redis.
    """,
    example="""
        >>> from datetime import date
        >>> r.pfadd("uv:/play:2026-04-06", "ada", "bo"), r.pfadd("uv:/shop:2026-04-06", "bo")
        (1, 1)
        >>> morning_report(r, ["/play", "/shop", "/help"], date(2026, 4, 6))
        ({'/play': 2, '/shop': 1, '/help': 0}, 2)
    """,
    hints=[
        "Do you need the key `scratch` at all?",
        "`PFCOUNT` with several keys gives one number, for their union. You still need a "
        "`PFCOUNT` for each page, but they can all travel in one pipeline.",
        "Queue the union last. Then `*counts, total = pipe.execute()` takes the replies apart.",
    ],
    points=2,
)


@report.starter
def _(r, pages, day):
    counts = {}
    for page in pages:
        counts[page] = r.pfcount(f"uv:{page}:{day}")
        r.pfmerge("scratch", f"uv:{page}:{day}")
    total = r.pfcount("scratch")
    r.delete("scratch")
    return counts, total


@report.solution
def _(r, pages, day):
    """
    No command depends on another's reply, so they all fit in one pipeline. A `PFCOUNT` of all the
    keys replaces the merging.

    That also removes a bug which the old code was waiting to have: two reports at the same moment
    would have shared `scratch`, and counted each other's visitors.
    """
    keys = [f"uv:{page}:{day}" for page in pages]
    pipe = r.pipeline()
    for key in keys:
        pipe.pfcount(key)
    *counts, total = pipe.pfcount(*keys).execute()
    return dict(zip(pages, counts, strict=True)), total


@report.model
def _(db, pages, day):
    seen = {page: db.get(f"uv:{page}:{day}", set()) for page in pages}
    return {page: len(seen[page]) for page in pages}, len(set().union(*seen.values()))


@report.check(cases=12)
def _(draw):
    """Each page, and all of them together.

    A page with no visitors has 0. In the total, someone who saw two pages is one person.
    """
    yield given(f"uv:/play:{MONDAY}", Sketch({"v0"} | audience(draw)))
    yield given(f"uv:/shop:{MONDAY}", Sketch({"v0"} | audience(draw)))
    yield call(draw.sample(PAGES, 1, 3), MONDAY)
    yield call(PAGES, MONDAY)


@report.check(round_trips=1, cases=3)
def _(draw):
    """One round trip.

    The total belongs in the same pipeline as the pages.
    """
    yield given(f"uv:/play:{MONDAY}", audience(draw, fewest=1))
    yield call(draw.sample(PAGES, 2, 3), MONDAY)


@report.check(round_trips=1, cases=1)
def _(draw):
    """Just these pages, on just this day.

    Keep each page's name as it was given. The total leaves out pages that nobody asked about.
    """
    page, day = f"/{draw.any_name()}", draw.any_day()
    yield given(f"uv:{page}:{day}", Sketch({"v0", "v1"}))
    yield given(f"uv:/play:{day}", Sketch({"v1", "v2", "v3"}))
    yield given(f"uv:/shop:{day}", Sketch({"v1", "v4"}))
    yield given(f"uv:site:{day}", Sketch({"v5", "v6"}))
    for pages in [[page], ["/help"], ["/play", "/help", page], ["/shop", page, "/play"]]:
        yield call(pages, day)
    yield call([page], day + timedelta(days=1))


@report.check(round_trips=1, cases=1)
def _(draw):
    """A dozen pages, each with its own readers.

    Every page counts towards the total.
    """
    pages = [f"/p{number}" for number in range(12)]
    for number, page in enumerate(pages):
        yield given(f"uv:{page}:{MONDAY}", Sketch({f"v{number}"}))
    yield call(pages, MONDAY)


@report.also_right
def _(r, pages, day):
    keys = [f"uv:{page}:{day}" for page in pages]
    pipe = r.pipeline().pfmerge("scratch", *keys).pfcount("scratch").delete("scratch")
    for key in keys:
        pipe.pfcount(key)
    _, total, _, *counts = pipe.execute()
    return dict(zip(pages, counts, strict=True)), total


@report.wrong("is one person")
def _(r, pages, day):
    pipe = r.pipeline()
    for page in pages:
        pipe.pfcount(f"uv:{page}:{day}")
    counts = pipe.execute()
    return dict(zip(pages, counts, strict=True)), sum(counts)


@report.wrong("in the same pipeline")
def _(r, pages, day):
    keys = [f"uv:{page}:{day}" for page in pages]
    pipe = r.pipeline()
    for key in keys:
        pipe.pfcount(key)
    return dict(zip(pages, pipe.execute(), strict=True)), r.pfcount(*keys)


@report.wrong("Every page counts towards the total")
def _(r, pages, day):
    keys = [f"uv:{page}:{day}" for page in pages]
    pipe = r.pipeline()
    for key in keys:
        pipe.pfcount(key)
    *counts, total = pipe.pfcount(*keys).execute()
    return dict(zip(pages, counts, strict=True)), min(total, 2 * max(counts))


# ---------------------------------------------------------------------------------------------
view = Exercise(
    "record_view",
    title="One view, two sketches",
    prompt="""
        Write `record_view(r, page, visitor, day)`. It adds the visitor to the page's sketch for
        that day, and to the whole site's, `uv:site:<day>`. It returns nothing.

        - Each sketch expires 30 days after the *latest* view that was sent to it, whoever made it.
        - If the process dies part way, the view is in both sketches or in neither, and no sketch
          is left without a time to live.
        - A request that arrives twice does no harm.
    """,
    example="""
        >>> from datetime import date
        >>> record_view(r, "/play", "ada", date(2026, 5, 4))
        >>> record_view(r, "/shop", "ada", date(2026, 5, 4))
        >>> r.pfcount("uv:/shop:2026-05-04"), r.pfcount("uv:site:2026-05-04")
        (1, 1)
        >>> r.ttl("uv:site:2026-05-04")
        2592000
    """,
    hints=[
        "It takes four commands. `PFADD` neither sets a time to live nor renews one.",
        "`EXPIRE` does nothing to a key that doesn't exist yet, so the order matters.",
        "Queue all four on one `r.pipeline()`, which runs them as a transaction.",
    ],
    points=2,
)


@view.starter
def _(r, page, visitor, day):
    raise NotImplementedError


@view.solution
def _(r, page, visitor, day):
    """
    The transaction makes the four commands happen together or not at all. Each `EXPIRE` follows
    its `PFADD`, so that there is a key to expire, and is sent whatever `PFADD` replies, because a
    regular's view must renew the sketch too.

    The third demand costs nothing. The same visitor flips the same coins, so a second `PFADD`
    can't change a register. A counter built on `INCR` has no such luck.
    """
    pipe = r.pipeline()
    for key in [f"uv:{page}:{day}", f"uv:site:{day}"]:
        pipe.pfadd(key, visitor)
        pipe.expire(key, 30 * DAY)
    pipe.execute()


@view.model
def _(db, page, visitor, day):
    for key in [f"uv:{page}:{day}", f"uv:site:{day}"]:
        db.setdefault(key, Sketch()).add(visitor)
        db.expire(key, 30 * DAY)


@view.check(cases=1)
def _(draw):
    """Views reach both sketches.

    Add the visitor to each sketch first, and then give it its 30 days.
    """
    page, day, visitor = f"/{draw.any_name()}", draw.any_day(), draw.any_name()
    for each in [page, *PAGES]:
        yield call(each, visitor, day)
    for other in ["Eve", "eve", "EVE", "v0"]:
        yield call(page, other, day)


@view.check(cases=3)
def _(draw):
    """A regular comes back.

    Every view starts the 30 days again, even one that changes no register.
    """
    yield call("/play", "v0", MONDAY)
    yield wait(3600 * draw.integer(1, 20))
    yield call("/play", "v0", MONDAY)
    yield wait(draw.any_pause(30 * DAY))
    yield call("/shop", "v0", MONDAY)


@view.check(cases=2)
def _(draw):
    """A crash part way.

    Both sketches and both TTLs belong in one transaction.
    """
    yield crash(call(draw.choice(PAGES), "v0", MONDAY))
    yield wait(3600)
    yield crash(call("/play", "v1", MONDAY))


@view.check(cases=2)
def _(draw):
    """A request arrives twice."""
    yield resend(call(draw.choice(PAGES), "v0", MONDAY))


@view.also_right
def _(r, page, visitor, day):
    own, site = f"uv:{page}:{day}", f"uv:site:{day}"
    pipe = r.pipeline().pfadd(own, visitor).pfmerge(site, own)
    pipe.expire(own, timedelta(days=30)).expire(site, timedelta(days=30)).execute()


@view.wrong("even one that changes no register")
def _(r, page, visitor, day):
    for key in [f"uv:{page}:{day}", f"uv:site:{day}"]:
        if r.pfadd(key, visitor):
            r.expire(key, 30 * DAY)


@view.wrong("left the job half done")
def _(r, page, visitor, day):
    for key in [f"uv:{page}:{day}", f"uv:site:{day}"]:
        r.pipeline().pfadd(key, visitor).expire(key, 30 * DAY).execute()


@view.wrong("no TTL")
def _(r, page, visitor, day):
    pipe = r.pipeline()
    for key in [f"uv:{page}:{day}", f"uv:site:{day}"]:
        pipe.expire(key, 30 * DAY).pfadd(key, visitor)
    pipe.execute()


# ---------------------------------------------------------------------------------------------
rolling = Exercise(
    "refresh_last_week",
    title="Find the bugs: the audience that only grows",
    prompt="""
        Each night, `refresh_last_week(r, page, today)` should make `uv:<page>:last7` the union of
        that page's sketches for the seven days that end with `today`, and return its count.
        Today's sketch always exists, and the daily sketches must stay as they are.

        The advertisers' page reads that key all the time. So it never expires, and if the job dies
        part way, it must hold either last night's union or tonight's.

        Ines is delighted that the figure has never once gone down. Tomo is suspicious. There are
        two bugs, and the obvious cure for one of them adds a third.
    """,
    example="""
        >>> from datetime import date
        >>> r.pfadd("uv:/hats:2026-03-02", "ada"), r.pfadd("uv:/hats:2026-03-08", "bo")
        (1, 1)
        >>> refresh_last_week(r, "/hats", date(2026, 3, 8))
        2
        >>> r.pfadd("uv:/hats:2026-03-09", "bo")
        1
        >>> refresh_last_week(r, "/hats", date(2026, 3, 9))
        1
    """,
    hints=[
        "Count the days in the list. Then ask what `PFMERGE` does with a target that exists.",
        "Nobody can be taken out of a sketch, so the union has to be built again from nothing.",
        "A crash just after `DEL` would leave no union at all. Put it in a transaction with the "
        "`PFMERGE`.",
    ],
    points=3,
    compare=close_to(0.03),
)


@rolling.starter
def _(r, page, today):
    first = today - timedelta(days=7)
    keys = [f"uv:{page}:{first + timedelta(days=n)}" for n in range(8)]
    r.pfmerge(f"uv:{page}:last7", *keys)
    return r.pfcount(f"uv:{page}:last7")


@rolling.solution
def _(r, page, today):
    """
    From seven days ago to today is eight days. That was the small bug.

    The large one is that `PFMERGE` includes its target in the union, so the key held everyone
    since the job first ran. A register can't be lowered, because it doesn't know what the
    second-longest wait was. The only way to drop a day is to start again from the days that
    remain, which is why we keep them.

    `DEL` on its own would leave a moment with no key, when a reader sees 0 and a crash makes that
    last all day. Inside a transaction, nobody can see that moment.
    """
    target = f"uv:{page}:last7"
    keys = [f"uv:{page}:{today - timedelta(days=n)}" for n in range(7)]
    return r.pipeline().delete(target).pfmerge(target, *keys).pfcount(target).execute()[-1]


@rolling.model
def _(db, page, today):
    days = [db.get(f"uv:{page}:{today - timedelta(days=n)}", set()) for n in range(7)]
    db[f"uv:{page}:last7"] = Sketch(set().union(*days))
    return len(db[f"uv:{page}:last7"])


@rolling.check(cases=1)
def _(draw):
    """Seven days, ending today.

    Today and the six days before it count. The same weekday of last week does not.
    """
    page, today = f"/{draw.any_name()}", draw.any_day() + timedelta(days=2)
    for ago in range(-1, 8):
        visitors = Sketch({f"v{2 * ago + 2}", f"v{2 * ago + 3}", "v30"})
        yield given(f"uv:{page}:{today - timedelta(days=ago)}", visitors, ttl=30 * DAY)
    yield call(page, today)


@rolling.check(cases=5)
def _(draw):
    """Old visitors drop out.

    PFMERGE keeps whatever its target already holds.
    """
    yield given("uv:/shop:last7", Sketch({"v35", "v36", "v37"}))
    yield given(f"uv:/shop:{MONDAY}", audience(draw, fewest=1))
    yield call("/shop", MONDAY)
    yield given(f"uv:/shop:{MONDAY + timedelta(days=7)}", Sketch({"v33"}))
    yield call("/shop", MONDAY + timedelta(days=7))


@rolling.check(cases=2)
def _(draw):
    """A crash part way.

    Removing the old union and making the new one must be a single step.
    """
    yield given("uv:/shop:last7", Sketch(f"old{number}" for number in range(20)))
    yield given(f"uv:/shop:{MONDAY}", audience(draw, fewest=3))
    for ago in [1, 6]:  # So that a union of only some of the days is neither night's.
        earlier = Sketch(f"day{ago}-{number}" for number in range(4))
        yield given(f"uv:/shop:{MONDAY - timedelta(days=ago)}", earlier)
    yield crash(call("/shop", MONDAY))


@rolling.also_right
def _(r, page, today):
    keys = [f"uv:{page}:{today - timedelta(days=n)}" for n in range(7)]
    r.pipeline().pfmerge("fresh", *keys).rename("fresh", f"uv:{page}:last7").execute()
    return r.pfcount(*keys)


@rolling.wrong("whatever its target already holds")
def _(r, page, today):
    keys = [f"uv:{page}:{today - timedelta(days=n)}" for n in range(7)]
    r.pfmerge(f"uv:{page}:last7", *keys)
    return r.pfcount(f"uv:{page}:last7")


@rolling.wrong("The same weekday of last week")
def _(r, page, today):
    target = f"uv:{page}:last7"
    keys = [f"uv:{page}:{today - timedelta(days=n)}" for n in range(8)]
    return r.pipeline().delete(target).pfmerge(target, *keys).pfcount(target).execute()[-1]


@rolling.wrong("left the job half done")
def _(r, page, today):
    target = f"uv:{page}:last7"
    r.delete(target)
    r.pfmerge(target, *[f"uv:{page}:{today - timedelta(days=n)}" for n in range(7)])
    return r.pfcount(target)


@rolling.wrong("must be a single step")
def _(r, page, today):
    target = f"uv:{page}:last7"
    keys = [f"uv:{page}:{today - timedelta(days=n)}" for n in range(7)]
    r.copy(keys[0], target, replace=True)
    return r.pipeline().persist(target).pfmerge(target, *keys).pfcount(target).execute()[-1]


@rolling.wrong("wrong TTL")
def _(r, page, today):
    target = f"uv:{page}:last7"
    keys = [f"uv:{page}:{today - timedelta(days=n)}" for n in range(7)]
    pipe = r.pipeline().copy(keys[0], target, replace=True)  # The copy takes the day's TTL too.
    return pipe.pfmerge(target, *keys).pfcount(target).execute()[-1]


# ---------------------------------------------------------------------------------------------
halve = Exercise(
    "halve",
    title="Half the registers",
    prompt="""
        A partner's site keeps sketches like the ones you built in the lesson, but at a precision
        one lower. Before you can merge yours with theirs, the two must match, and your visitors'
        ids are long gone.

        Write `halve(registers)`, which needs no Redis. It takes the list that the lesson's
        `sketch(visitors, p)` returned, and returns exactly the list that `sketch(visitors, p - 1)`
        would have. There are always at least two registers.

        As a reminder: a visitor's first `p` flips, read as a binary number, are their room. Their
        *wait* counts the flips after those, up to and including the first 1. A register holds the
        longest wait in its room, or 0 if the room is empty.

        In the example, one visitor flipped `00 001…` and another `11 0001…`.
    """,
    example="""
        >>> halve([3, 0, 0, 4])
        [4, 1]
    """,
    hints=[
        "With one flip fewer to choose a room, rooms 0 and 1 become room 0, rooms 2 and 3 become "
        "room 1, and so on. What happens to the flip that is no longer needed?",
        "It becomes the *first* flip of the wait. You know what it was: 0 for everyone in an "
        "even room, and 1 for everyone in an odd room.",
        "An even room's wait grows by one. An odd room's wait becomes 1, however long it was. "
        "An empty room has no wait to change.",
    ],
    points=3,
)


@halve.starter
def _(registers):
    raise NotImplementedError


@halve.solution
def _(registers):
    """
    The last flip of the room's number becomes the first flip of the wait. In an even room it was
    tails, so every wait there grows by one, and is now at least 2. In an odd room it was heads,
    so every wait there is now 1, which matters only if the even room is empty.

    Nothing is estimated: this is the very sketch that the lower precision would have made. It
    can't be undone, though, since most of what the odd rooms knew has gone. Sketches of different
    precisions can be merged, but only at the lower one.
    """
    halved = []
    for even, odd in zip(registers[0::2], registers[1::2], strict=True):
        if even:
            halved.append(even + 1)
        else:
            halved.append(1 if odd else 0)
    return halved


@halve.model
def _(registers):
    # Invent the flips of each room's record holder, and sketch those again.
    precision = len(registers).bit_length() - 1
    halved = [0] * (len(registers) // 2)
    for room, longest in enumerate(registers):
        if longest:
            flips = f"{room:0{precision}b}" + "0" * (longest - 1) + "1"
            halved[room // 2] = max(halved[room // 2], flips[precision - 1 :].index("1") + 1)
    return halved


@halve.check
def _(draw):
    """Every room has visitors.

    Neighbouring rooms join, and the flip that used to tell them apart now starts the wait.
    """
    yield call([draw.integer(1, 9) for _ in range(draw.each([4, 2, 8, 16, 256]))])


@halve.check
def _(draw):
    """Some rooms are empty.

    A 0 is not a wait. Two empty rooms make an empty room, and an odd room alone gives 1.
    """
    yield call([0, 0, 0, draw.integer(1, 9)])
    yield call([draw.choice([0, 0, 1, 2, 5]) for _ in range(draw.each([4, 2, 8, 16, 256]))])
    yield call(draw.each([[0, 0], [0, 1], [1, 0], [1, 9], [0, 51], [50, 51]]))


@halve.also_right
def _(registers):
    waits = [longest and (1 if room % 2 else longest + 1) for room, longest in enumerate(registers)]
    return list(map(max, waits[0::2], waits[1::2]))


@halve.wrong("now starts the wait")
def _(registers):
    return list(map(max, registers[0::2], registers[1::2]))


@halve.wrong("A 0 is not a wait")
def _(registers):
    return [longest + 1 for longest in registers[0::2]]
