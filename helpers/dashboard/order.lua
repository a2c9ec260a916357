-- Counts an order, once per id, and returns the day's total.
-- KEYS: the day's counter, its set of order ids.  ARGV: seconds to keep them (0: for ever), an id.
local counter, seen, order_id = KEYS[1], KEYS[2], ARGV[2]

local is_new = order_id == '' or redis.call('SADD', seen, order_id) == 1
local total = redis.call('INCRBY', counter, is_new and 1 or 0)
for _, key in ipairs(KEYS) do
  if ARGV[1] == '0' then
    redis.call('PERSIST', key)
  else
    redis.call('EXPIRE', key, ARGV[1])
  end
end
return total
