-- KEYS: the remembered ids, then the five-minute and the hourly bucket of each share.
-- ARGV: now, a TTL, horizon, the earliest and latest second to accept, the packed shares.

local now, ttl, horizon = tonumber(ARGV[1]), ARGV[2], tonumber(ARGV[3])
local shares = read_shares(ARGV[6])
local outcomes, new_ids = judge(KEYS[1], shares, now, tonumber(ARGV[4]), tonumber(ARGV[5]))
remember(KEYS[1], new_ids, now, horizon, ttl)

local touched, rolled_up = {}, {}
local function add(bucket, article)
  redis.call('ZINCRBY', bucket, 1, article)
  touched[bucket] = true
end

for i, share in ipairs(shares) do
  if outcomes[i] == 'counted' then
    local five_minutes, hour = KEYS[2 * i], KEYS[2 * i + 1]
    add(five_minutes, share.article)
    -- An hour is rolled up only once, so a share that comes after that joins it directly.
    if rolled_up[hour] == nil then rolled_up[hour] = redis.call('EXISTS', hour) == 1 end
    if rolled_up[hour] then add(hour, share.article) end
  end
end
for bucket in pairs(touched) do redis.call('EXPIRE', bucket, ttl) end
return outcomes
