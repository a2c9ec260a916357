-- A prelude. It comes after the leaderboard's, and before each of the ledger's scripts.
-- From the leaderboard's: meta, scores, levels.

-- The bookmark says how much of the ledger this board holds. It is a field of the board's own
-- hash, so the two are saved, lost and restored together.
local bookmark = redis.call('HGET', meta, 'ledger') or ''

-- If an eviction or a stray DEL took the scores, the bookmark that is left means nothing.
if bookmark ~= '0:' and redis.call('EXISTS', scores, levels) < 2 then
  bookmark = ''
end
