#!lua
-- Counts an order, unless its id was counted that day or the day before or after.
-- KEYS: the record of options, the manifest, the day's counter, the flag that the day has had ids,
--   its set of ids, then the neighbouring days' sets.
-- ARGV: the options, seconds to keep the day (0: for ever), seconds to keep its ids, an id or ''.
-- Reply: the day's total.
-- From the preludes: claim_days, check_key, record_key.
local manifest, counter, had_ids, ids = unpack(KEYS, 2, 5)
local keep, keep_ids, order_id = unpack(ARGV, 2, 4)
claim_days(KEYS[1], ARGV[1], tonumber(keep), counter)

check_key(manifest, counter)
if order_id ~= '' then
  -- An order that is sent again can arrive on the other side of midnight.
  for day = 5, #KEYS do
    if check_key(manifest, KEYS[day]) and redis.call('SISMEMBER', KEYS[day], order_id) == 1 then
      return tonumber(redis.call('GET', counter) or 0)
    end
  end
  if redis.call('EXISTS', ids) == 0 and check_key(manifest, had_ids) then
    return redis.error_reply("REFUSED this day's order ids have expired, so a repeat cannot be "
      .. 'recognised. If the order is new, send it without an order_id')
  end
  redis.call('SADD', ids, order_id)
  redis.call('SET', had_ids, 1)
end

local total = redis.call('INCR', counter)
for key, ttl in pairs({[counter] = keep, [had_ids] = keep, [ids] = keep_ids}) do
  if redis.call('EXISTS', key) == 1 then
    if ttl == '0' then redis.call('PERSIST', key) else redis.call('EXPIRE', key, ttl) end
    record_key(manifest, key)
  end
end
return total
