#!lua
-- Notes that a user's receipt has been used.
-- KEYS:  the user's held and withdrawn receipts.
-- ARGV:  the receipt, its second, the last second that is too old to keep, a TTL.
-- Reply: nil.

local held, withdrawn = KEYS[1], KEYS[2]
local receipt, at, edge, ttl = unpack(ARGV)

redis.call('ZREM', held, receipt)
redis.call('ZADD', withdrawn, at, receipt)
redis.call('ZREMRANGEBYSCORE', withdrawn, '-inf', edge)
redis.call('EXPIRE', withdrawn, ttl)
