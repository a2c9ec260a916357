#!lua flags=no-writes
-- A page of a range of scores.
--
-- KEYS: the board's first four.  ARGV: options, ranks, lowest, highest, skip, size.
-- Reply: {the first entry's position, its rank, {element, score, ...}}.
-- From prelude.lua: scores, high, count_better, slice.
local lowest, highest, skip, size = ARGV[3], ARGV[4], tonumber(ARGV[5]), tonumber(ARGV[6])

-- By position, because the LIMIT of a range by score walks through all that it skips.
local first = count_better(scores, high and highest or lowest) + skip
local left = redis.call('ZCOUNT', scores, lowest, highest) - skip
return slice(first, math.min(size, left))
