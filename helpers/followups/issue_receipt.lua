#!lua
-- Gives a user the receipt for a share.
-- KEYS:  the user's held and withdrawn receipts.
-- ARGV:  the receipt, its second, the last second that is too old to keep, a TTL.
-- Reply: nil.

local held, withdrawn = KEYS[1], KEYS[2]
local receipt, at, edge, ttl = unpack(ARGV)

-- A share that is delivered again must not win back a receipt that has been used.
if redis.call('ZSCORE', withdrawn, receipt) then return end
redis.call('ZADD', held, 'NX', at, receipt)
redis.call('ZREMRANGEBYSCORE', held, '-inf', edge)
redis.call('EXPIRE', held, ttl)
