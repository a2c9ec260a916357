-- Enters the names in ARGV in the ledger, KEYS[1], before the course writes to them.
-- If one of them is someone else's key, enters none and returns that name.
for _, name in ipairs(ARGV) do
  if redis.call('EXISTS', name) == 1 and redis.call('SISMEMBER', KEYS[1], name) == 0 then
    return name
  end
end
redis.call('SADD', KEYS[1], KEYS[1])
for _, name in ipairs(ARGV) do redis.call('SADD', KEYS[1], name) end
return false
