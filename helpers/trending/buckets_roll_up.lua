-- Sums one finished hour. It has no flags, so a full server refuses the sum but allows the drop.
-- KEYS:  an hourly bucket, then its twelve parts.
-- ARGV:  a TTL, and "keep" or "drop" for the parts.
-- Reply: 1 if it made the hourly bucket, or else 0.

local hour, made = KEYS[1], 0
if redis.call('EXISTS', hour) == 0 then
  redis.call('ZUNIONSTORE', hour, #KEYS - 1, unpack(KEYS, 2))
  made = redis.call('EXPIRE', hour, ARGV[1])  -- 0 for an hour with no shares, which makes no key
end
if ARGV[2] == 'drop' then redis.call('UNLINK', unpack(KEYS, 2)) end
return made
