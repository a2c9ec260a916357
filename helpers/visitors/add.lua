-- Adds visitors to each sketch, and renews its TTL in the same step.
-- KEYS: the page's sketch, the site's.  ARGV: seconds to keep them (0: for ever), then visitors.
local CHUNK = 1000 -- unpack fails at about 8,000 values

for _, sketch in ipairs(KEYS) do
  for first = 2, #ARGV, CHUNK do
    redis.call('PFADD', sketch, unpack(ARGV, first, math.min(first + CHUNK - 1, #ARGV)))
  end
  if ARGV[1] == '0' then
    redis.call('PERSIST', sketch)
  else
    redis.call('EXPIRE', sketch, ARGV[1])
  end
end
