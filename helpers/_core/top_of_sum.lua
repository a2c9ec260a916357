-- KEYS: a scratch key, then equal groups of a bucket and its parts. ARGV: n, the size of a group.

local sum, n, group = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])
local buckets = {}
for first = 2, #KEYS, group do
  if group == 1 or redis.call('EXISTS', KEYS[first]) == 1 then
    buckets[#buckets + 1] = KEYS[first]
  else
    -- This bucket is not rolled up yet.
    for part = first + 1, first + group - 1 do buckets[#buckets + 1] = KEYS[part] end
  end
end

redis.call('ZUNIONSTORE', sum, #buckets, unpack(buckets))
local top = redis.call('ZRANGE', sum, 0, n - 1, 'REV', 'WITHSCORES')
redis.call('UNLINK', sum)
return top
