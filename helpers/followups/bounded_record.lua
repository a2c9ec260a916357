#!lua
-- Counts shares by Space-Saving: a newcomer to a full hour takes the lowest place, and its score.
-- KEYS:  recorded ids, marks, then the hour's board for each share.
-- ARGV:  now, the earliest and latest second to accept, horizon, a TTL for ids and one for boards,
--        the capacity, the packed shares.
-- Reply: a letter for each share's outcome.
-- From _core/shares.lua: read_rules, admit.

local board_ttl, capacity = ARGV[6], tonumber(ARGV[7])
local shares, outcomes = admit(ARGV[8], {ids = KEYS[1], marks = KEYS[2]}, read_rules(ARGV))

local touched = {}
for _, share in ipairs(shares) do
  local board, inherited = KEYS[share.number + 2], 0
  if not redis.call('ZSCORE', board, share.article) and redis.call('ZCARD', board) >= capacity then
    inherited = tonumber(redis.call('ZPOPMIN', board)[2])
  end
  redis.call('ZINCRBY', board, inherited + 1, share.article)
  touched[board] = true
end
for board in pairs(touched) do redis.call('EXPIRE', board, board_ttl) end
return outcomes
