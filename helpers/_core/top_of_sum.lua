-- The best members of several buckets added up. It has no flags, so that it can start on a replica
-- or a full server, and it leaves no key behind.
-- KEYS:  a scratch key, then equal groups of a bucket and the parts that stand in for it.
-- ARGV:  n, the size of a group.
-- Reply: member, score, member, score... for up to n members.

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

if type(redis.pcall('ZUNIONSTORE', sum, #buckets, unpack(buckets))) == 'number' then
  local top = redis.call('ZRANGE', sum, 0, n - 1, 'REV', 'WITHSCORES')
  redis.call('UNLINK', sum)
  return top
end

-- The server takes no writes. ZUNION needs none, but it hands over the whole sum, lowest first.
local count = #buckets
buckets[count + 1] = 'WITHSCORES'
local all = redis.call('ZUNION', count, unpack(buckets))
local top = {}
for i = math.max(1, #all - 2 * n + 1), #all do top[#top + 1] = all[i] end
return top
