local lowest, highest, skip, size = ARGV[3], ARGV[4], tonumber(ARGV[5]), tonumber(ARGV[6])

-- By position, because the LIMIT of a range by score walks through all that it skips.
local first = count_better(scores, high and highest or lowest) + skip
local left = redis.call('ZCOUNT', scores, lowest, highest) - skip
return slice(first, math.min(size, left))
