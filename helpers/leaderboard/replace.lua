#!lua flags=allow-oom
-- Moves a board onto another. It frees memory, so it runs on a full server too.
--
-- The target gets the event ids of both boards, so that a retry counts once. They are collected in
-- a temporary key. If there are many, that takes several calls, and only the last moves the board.
--
-- KEYS: the source's six, the target's six, the temporary key; for a season, record and manifest.
-- ARGV: the source's options, the target's TTL and kind, how many writes a draft has had, now,
--   and the reply to the last call, or '-inf' at first.
-- Reply: 'done', or else the score of the event id at which the next call is to start.
-- From the preludes: meta, scores, levels, prefixes, data, events, stored, refuse, exact,
-- microseconds, raise_key_lost, check_data, check_events, events_are_lost, record_events,
-- check_season_options, finish_write.
local STEP = 1000
if not stored then
  refuse('it was never written to, has moved already, or is on another server')
end
-- A failover or an expiry can take writes that were acknowledged.
local draft_writes = tonumber(redis.call('HGET', meta, 'writes') or 0)
if draft_writes < tonumber(ARGV[4]) then
  refuse('Redis has lost some of it. Build it again')
end
local now = microseconds(ARGV[5])
check_data()
check_events(now)

local source_events = events
meta, scores, levels, prefixes, data, events = unpack(KEYS, 7, 12) -- from here on, the target's
check_season_options()

-- If the target's ids are lost, its key stays absent, so that add still reports the loss.
if redis.call('EXISTS', source_events) == 1 and not events_are_lost(now) then
  local collected, from, to = KEYS[13], ARGV[6], '+inf'
  if from ~= '-inf' and redis.call('EXISTS', collected) == 0 then
    raise_key_lost(collected, 'Nothing was replaced. Try again')
  end
  for _, key in ipairs({source_events, events}) do
    to = redis.call('ZRANGEBYSCORE', key, '(' .. from, to, 'WITHSCORES', 'LIMIT', STEP, 1)[2] or to
  end
  for _, key in ipairs({source_events, events}) do
    local rows = redis.call('ZRANGEBYSCORE', key, from, to, 'WITHSCORES')
    for i = 1, #rows, 2 do redis.call('ZADD', collected, 'GT', rows[i + 1], rows[i]) end
  end
  local ttl = math.max(redis.call('PTTL', source_events), redis.call('PTTL', events), 1000)
  redis.call('PEXPIRE', collected, exact(ttl))
  if to ~= '+inf' then return to end
  redis.call('UNLINK', events)
  redis.call('RENAME', collected, events)
end
-- A board that is archived keeps its ids too, because a retry will come to it.
if draft_writes > 0 then redis.call('UNLINK', source_events) end

local replaced, events_until, forgets_from =
  unpack(redis.call('HMGET', meta, 'replaced', 'events_until', 'forgets_from'))
for i = 1, 5 do
  local from, to = KEYS[i], KEYS[i + 6]
  redis.call('UNLINK', to) -- frees a big key in the background, which RENAME would not
  if redis.call('EXISTS', from) == 1 then
    redis.call('RENAME', from, to)
    redis.call('PERSIST', to)
  end
end
redis.call('HDEL', meta, 'writes')
redis.call('HSET', meta, 'replaced', (replaced or 0) + 1) -- a merge that reads the target notices
if events_until then
  redis.call('HSET', meta, 'events_until', events_until, 'forgets_from', forgets_from)
end
record_events()
finish_write()
return 'done'
