#!lua
-- Sets bits in one day's shards.
-- KEYS: the record of options, the manifest, the day's index, then the shards to be written.
-- ARGV: the options, seconds to keep the day (0: for ever), then shard, bit, shard, bit, ...
-- Reply: how many of the bits were clear.
-- From the preludes: claim_days, check_index, find_shard, record_key.
local manifest, index, keep = KEYS[2], KEYS[3], tonumber(ARGV[2]) * 1000
claim_days(KEYS[1], ARGV[1], tonumber(ARGV[2]), index)

-- Writing to a lost key would make it again and hide the loss, so look at them all first.
check_index(index)
local shards = {}
for i = 4, #KEYS do
  shards[#shards + 1] = KEYS[i]:sub(#index + 2)
  find_shard(index, shards[#shards])
end

local new = 0
for _, shard in ipairs(shards) do redis.call('SADD', index, shard) end
for i = 3, #ARGV, 2 do
  new = new + 1 - redis.call('SETBIT', index .. ':' .. ARGV[i], ARGV[i + 1], 1)
end

-- All keys of a day share one deadline, or its count would dwindle shard by shard. Moving the
-- deadline touches every shard, so it is set an hour further out than needed and moves only hourly.
local SLACK = 3600 * 1000
local left = redis.call('PTTL', index)
if keep == 0 and left ~= -1 then
  redis.call('PERSIST', index)
  for _, shard in ipairs(redis.call('SMEMBERS', index)) do
    redis.call('PERSIST', index .. ':' .. shard)
  end
elseif keep > 0 then
  if left < keep or left > keep + SLACK then
    redis.call('PEXPIRE', index, string.format('%.0f', keep + SLACK))
    shards = redis.call('SMEMBERS', index)
  end
  local deadline = string.format('%.0f', redis.call('PEXPIRETIME', index))
  for _, shard in ipairs(shards) do redis.call('PEXPIREAT', index .. ':' .. shard, deadline) end
end
record_key(manifest, index)
return new
