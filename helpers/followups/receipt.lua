#!lua
-- Gives a user the receipt for a share, or notes that it has been used.
-- KEYS:  the user's manifest, held receipts and withdrawn receipts.
-- ARGV:  'issue' or 'withdraw', the receipt, its second, the last second too old to keep, a TTL.
-- Reply: nil.
-- From _core/eviction.lua: check_key, record_key.

local manifest, held, withdrawn = unpack(KEYS)
local action, receipt, at, edge, ttl = unpack(ARGV)
check_key(manifest, held)
check_key(manifest, withdrawn)

local function add_to(key)
  redis.call('ZADD', key, 'NX', at, receipt)
  redis.call('ZREMRANGEBYSCORE', key, '-inf', edge)
  redis.call('EXPIRE', key, ttl)
  record_key(manifest, key)
end

if action == 'withdraw' then
  redis.call('ZREM', held, receipt)
  record_key(manifest, held)
  add_to(withdrawn)
elseif not redis.call('ZSCORE', withdrawn, receipt) then -- A share may be delivered again.
  add_to(held)
end
