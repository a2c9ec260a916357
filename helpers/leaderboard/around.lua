#!lua flags=no-writes
-- The entries around a member.
--
-- KEYS: the board's first four.  ARGV: options, ranks, member, size.
-- Reply: {the first entry's position, its rank, {element, score, ...}}.
-- From prelude.lua: scores, POSITION, find, slice.
local member, size = ARGV[3], tonumber(ARGV[4])

local score, prefix = find(member)
if not score then
  return slice(0, 0)
end
local centred = redis.call(POSITION, scores, prefix .. member) - math.floor((size - 1) / 2)
local last_full = redis.call('ZCARD', scores) - size
return slice(math.max(0, math.min(centred, last_full)), size)
