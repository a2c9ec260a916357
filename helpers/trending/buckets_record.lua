#!lua
-- Adds shares to their buckets.
-- KEYS:  recorded ids, marks, then the five-minute and the hourly bucket of each share.
-- ARGV:  now, the earliest and latest second to accept, horizon, a TTL, the packed shares.
-- Reply: a letter for each share's outcome.
-- From _core/shares.lua: read_rules, admit.

local rules = read_rules(ARGV)
local shares, outcomes = admit(ARGV[6], {ids = KEYS[1], marks = KEYS[2]}, rules)

local touched, rolled_up = {}, {}
local function add(bucket, article)
  redis.call('ZINCRBY', bucket, 1, article)
  touched[bucket] = true
end

for _, share in ipairs(shares) do
  local five_minutes, hour = KEYS[2 * share.number + 1], KEYS[2 * share.number + 2]
  add(five_minutes, share.article)
  -- An hour is rolled up only once, so a share that comes after that joins it directly.
  if rolled_up[hour] == nil then rolled_up[hour] = redis.call('EXISTS', hour) == 1 end
  if rolled_up[hour] then add(hour, share.article) end
end
for bucket in pairs(touched) do redis.call('EXPIRE', bucket, rules.ttl) end
return outcomes
