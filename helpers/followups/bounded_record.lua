-- KEYS: the remembered ids, then the hour's board for each share.
-- ARGV: now, horizon, the earliest and latest second to accept, a TTL for boards and one for ids,
--       the capacity, the packed shares.

local now, capacity = tonumber(ARGV[1]), tonumber(ARGV[7])
local shares = read_shares(ARGV[8])
local outcomes, new_ids = judge(KEYS[1], shares, now, tonumber(ARGV[3]), tonumber(ARGV[4]))
remember(KEYS[1], new_ids, now, tonumber(ARGV[2]), ARGV[6])

local touched = {}
for i, share in ipairs(shares) do
  if outcomes[i] == 'counted' then
    local board, inherited = KEYS[i + 1], 0
    if not redis.call('ZSCORE', board, share.article) and redis.call('ZCARD', board) >= capacity then
      inherited = tonumber(redis.call('ZPOPMIN', board)[2])
    end
    redis.call('ZINCRBY', board, inherited + 1, share.article)
    touched[board] = true
  end
end
for board in pairs(touched) do redis.call('EXPIRE', board, ARGV[5]) end
return outcomes
