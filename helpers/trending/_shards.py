"""Which shard holds an article. Stored boards depend on this for ever."""

import zlib

MAX_SHARDS = 1024


def shard_of(article: str, shards: int) -> int:
    # Not hash(), which differs from one Python process to the next.
    return zlib.crc32(article.encode()) % shards
