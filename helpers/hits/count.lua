#!lua
-- Counts one hit in a sorted set of bounded size, by the Space-Saving algorithm.
-- KEYS: the counts, the highest count ever dropped.  ARGV: path, capacity.  Reply: the path's count.
local counts, dropped, path, capacity = KEYS[1], KEYS[2], ARGV[1], tonumber(ARGV[2])

local count = redis.call('ZADD', counts, 'XX', 'INCR', 1, path)
if count then return tonumber(count) end

local surplus = redis.call('ZCARD', counts) - capacity + 1 -- over 1 if the capacity was lowered
if surplus > 0 then
  local highest = redis.call('ZRANGE', counts, surplus - 1, surplus - 1, 'WITHSCORES')
  redis.call('SET', dropped, string.format('%.0f', tonumber(highest[2])))
  redis.call('ZREMRANGEBYRANK', counts, 0, surplus - 1)
end

-- This path may have been dropped before, so it starts from the most that it can have had.
-- Starting from 0, it would be the next to go, and no newcomer could ever climb.
count = tonumber(redis.call('GET', dropped) or 0) + 1
redis.call('ZADD', counts, count, path)
return count
