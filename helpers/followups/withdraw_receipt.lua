-- KEYS: a user's held and withdrawn receipts. ARGV: a receipt, its second, the edge, a TTL.

local held, withdrawn = KEYS[1], KEYS[2]
local receipt, at, edge, ttl = unpack(ARGV)

redis.call('ZREM', held, receipt)
redis.call('ZADD', withdrawn, at, receipt)
redis.call('ZREMRANGEBYSCORE', withdrawn, '-inf', edge)
redis.call('EXPIRE', withdrawn, ttl)
