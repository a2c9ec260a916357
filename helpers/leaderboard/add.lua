#!lua
-- Adds points to members: to all of them, or to none.
--
-- KEYS: the board's six; for a season, its neighbours' events keys, its record and its manifest.
-- ARGV: options, TTL, kind, now, horizon, and 1 if the events are older than the horizon;
--   then member, points, event id and prefix for each row.
-- Reply: the member's score after each row.
-- From the preludes: meta, events, manifest, ties, LIMIT, refuse, find, exact, microseconds, put,
-- next_prefix, update_levels, check_key, check_events, record_events, check_season_options,
-- finish_write.
check_season_options()
local horizon = tonumber(ARGV[5])
local now = ties == 'earliest' and microseconds(ARGV[4]) -- Otherwise only an event id needs it.

-- An id counts once for each member. One that is stored with no member stands for them all.
local function was_counted(event, id)
  now = now or microseconds(ARGV[4])
  for i = 6, manifest and #KEYS - 2 or 6 do
    for _, forget_at in ipairs(redis.call('ZMSCORE', KEYS[i], event, id)) do
      if forget_at and tonumber(forget_at) > now then return true end
    end
    if manifest then check_key(manifest, KEYS[i]) end
  end
  check_events(now)
  if ARGV[6] == '1' and tonumber(redis.call('HGET', meta, 'forgets_from') or now + 1) <= now then
    refuse('the event is older than the horizon, so a repeat cannot be recognised. '
      .. 'If it is new, send it without an event_id')
  end
  return false
end

-- Redis does not undo a script that fails, so look at every row before the first write.
local awards, results, score_of, prefix_of, new_events = {}, {}, {}, {}, {}
for i = 7, #ARGV, 4 do
  local member, points, id, given = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]
  local event = id ~= '' and '\0' .. #member .. ':' .. member .. id
  if score_of[member] == nil then score_of[member], prefix_of[member] = find(member) end
  if not (event and (new_events[event] or was_counted(event, id))) then
    local old = score_of[member]
    local total = (old or 0) + points
    if math.abs(total) >= LIMIT then
      refuse('these points would take a score to 2**53 in size or more')
    end
    score_of[member] = exact(total)
    awards[#awards + 1] = {member, old, score_of[member], given}
    if event then new_events[event] = true end
  end
  results[#results + 1] = score_of[member] or 0
end

for _, award in ipairs(awards) do
  local member, old, new, given = unpack(award)
  local prefix = next_prefix(prefix_of[member], old and old + 0 == new + 0, given, now)
  put(member, new, prefix, prefix_of[member])
  update_levels(old, new)
  prefix_of[member] = prefix
end

if next(new_events) then
  for event in pairs(new_events) do
    redis.call('ZADD', events, exact(now + horizon * 1e6), event)
  end
  -- Forget old ids faster than new ones come, but never a whole backlog in one call.
  local stale = math.min(redis.call('ZCOUNT', events, '-inf', exact(now)), #awards + 100)
  if stale > 0 then redis.call('ZREMRANGEBYRANK', events, 0, stale - 1) end
  local lifetime = ARGV[4] == '' and horizon or math.max(horizon, 86400)
  if redis.call('TTL', events) <= lifetime then redis.call('EXPIRE', events, exact(lifetime)) end
  record_events()
end
finish_write()
return results
