"""Shares that the caller has already added up."""

from collections.abc import Iterable, Mapping

from helpers._core import checks
from helpers.sketch._grid import MAX_COUNT


def check_counts(counts: Mapping[str, int]) -> dict[str, int]:
    """The counts in order of article, so that a resend splits into the same steps."""
    if not isinstance(counts, Mapping):
        raise TypeError(f"counts must map articles to numbers, not be a {type(counts).__name__}")
    checked = {}
    for article, count in counts.items():
        checks.text("each article in counts", article)
        checked[article] = checks.whole(f"counts[{article!r}]", count, 1, MAX_COUNT)
    return {article: checked[article] for article in sorted(checked)}


def pack_counts(articles: Iterable[str], counts: Mapping[str, int]) -> bytes:
    """One argument. Each field ends with byte 255, which is never part of UTF-8."""
    return b"".join([b"%b\xff%d\xff" % (article.encode(), counts[article]) for article in articles])
