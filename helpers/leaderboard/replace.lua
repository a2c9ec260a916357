#!lua flags=allow-oom
-- Moves a board onto another. It frees memory, so it runs on a full server too.
--
-- KEYS: the source's six, then the target's six; for a season, its record.
-- ARGV: the source's options, the target's TTL and role, and how many writes a draft has had.
-- Reply: 1.
-- From prelude.lua: meta, scores, levels, prefixes, data, events, stored, refuse, other_seasons,
-- finish_write.
if not stored then
  return refuse('it was never written to, has moved already, or is on another server')
end
-- A failover or an expiry can take writes that were acknowledged, and an eviction can take a key.
local writes = tonumber(redis.call('HGET', meta, 'writes') or 0)
if writes < tonumber(ARGV[4]) or redis.call('EXISTS', scores, levels) == 1 then
  return refuse('Redis has lost some of it. Build it again')
end

meta, scores, levels, prefixes, data = unpack(KEYS, 7, 11) -- from here on, the target's
local refusal = other_seasons()
if refusal then return refusal end
local replaced = tonumber(redis.call('HGET', meta, 'replaced') or 0)

for i = 1, 6 do
  local from, to = KEYS[i], KEYS[i + 6]
  redis.call('UNLINK', to) -- frees a big key in the background, which RENAME would not
  if redis.call('EXISTS', from) == 1 then
    redis.call('RENAME', from, to)
    if from ~= events then redis.call('PERSIST', to) end
  end
end
redis.call('HDEL', meta, 'writes')
redis.call('HSET', meta, 'replaced', replaced + 1) -- a merge that is reading the target will notice
finish_write()
return 1
