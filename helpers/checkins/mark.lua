#!lua
-- Sets bits in one day's shards.
-- KEYS: the record of options, the day's index, then the shards to be written.
-- ARGV: the options, seconds to keep the day (0: for ever), then shard, bit, shard, bit, ...
-- Reply: how many of the bits were clear.
-- From _core/daily.lua: claim_days.
local index, keep = KEYS[2], tonumber(ARGV[2]) * 1000
local refusal = claim_days(KEYS[1], ARGV[1], tonumber(ARGV[2]), index)
if refusal then return refusal end

local new, shards, seen = 0, {}, {}
for i = 3, #ARGV, 2 do
  local shard = ARGV[i]
  if not seen[shard] then
    seen[shard] = true
    shards[#shards + 1] = shard
    redis.call('SADD', index, shard)
  end
  new = new + 1 - redis.call('SETBIT', index .. ':' .. shard, ARGV[i + 1], 1)
end

-- All keys of a day share one deadline, or its count would dwindle shard by shard. Moving the
-- deadline touches every shard, so it is set an hour further out than needed and moves only hourly.
local SLACK = 3600 * 1000
local left = redis.call('PTTL', index)
local function set_deadline(key)
  if keep == 0 then
    redis.call('PERSIST', key)
  else
    redis.call('PEXPIRE', key, string.format('%.0f', left))
  end
end

if keep == 0 and left == -1 then
  return new
end
if keep == 0 or left < keep or left > keep + SLACK then
  left = keep + SLACK
  shards = redis.call('SMEMBERS', index)
  set_deadline(index)
end
for _, shard in ipairs(shards) do
  set_deadline(index .. ':' .. shard)
end
return new
