-- Counts the users of any or all of the days. Follows combine.lua.
-- ARGV: 'OR' or 'AND', the first and last id to count, ids per shard.
local operation, first_id, last_id = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local shard_ids, days = tonumber(ARGV[4]), #KEYS - 1

return without_leftovers(function()
  local total = 0
  for _, shard in ipairs(redis.call('SUNION', unpack(KEYS, 1, days))) do
    local base = tonumber(shard) * shard_ids
    local from, to = math.max(first_id - base, 0), math.min(last_id - base, shard_ids - 1)
    local bitmap = from <= to and combine(operation, 1, days, shard, 'days')
    if bitmap and to - from + 1 == shard_ids then
      total = total + redis.call('BITCOUNT', bitmap)
    elseif bitmap then
      -- Without BIT, the range would be in bytes.
      total = total + redis.call('BITCOUNT', bitmap, from, to, 'BIT')
    end
  end
  return total
end)
