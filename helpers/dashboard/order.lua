#!lua
-- Counts an order, unless its id was counted that day or the day before or after.
-- KEYS: the record of options, the day's counter, its set of ids, then the neighbouring days' sets.
-- ARGV: the options, seconds to keep the day (0: for ever), an id or ''.  Reply: the day's total.
-- From _core/daily.lua: claim_days.
local counter, seen, keep, order_id = KEYS[2], KEYS[3], ARGV[2], ARGV[3]
local refusal = claim_days(KEYS[1], ARGV[1], tonumber(keep), counter)
if refusal then return refusal end

if order_id ~= '' then
  -- An order that is sent again can arrive on the other side of midnight.
  for day = 3, #KEYS do
    if redis.call('SISMEMBER', KEYS[day], order_id) == 1 then
      return tonumber(redis.call('GET', counter) or 0)
    end
  end
  redis.call('SADD', seen, order_id)
end

local total = redis.call('INCR', counter)
for _, key in ipairs({counter, seen}) do
  if keep == '0' then
    redis.call('PERSIST', key)
  else
    redis.call('EXPIRE', key, keep)
  end
end
return total
