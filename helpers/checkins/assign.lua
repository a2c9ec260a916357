-- Gives the next free number to each id that has none. With no flags, a full server still looks up
-- old ids, and refuses the first new one.
-- KEYS: a hash from id to number, a hash from number to id.  ARGV: the ids.  Reply: their numbers.
local numbers = {}
for i, id in ipairs(ARGV) do
  local number = tonumber(redis.call('HGET', KEYS[1], id) or -1)
  if number == -1 then
    number = redis.call('HLEN', KEYS[2])
    redis.call('HSET', KEYS[2], number, id)
    redis.call('HSET', KEYS[1], id, number)
  end
  numbers[i] = number
end
return numbers
