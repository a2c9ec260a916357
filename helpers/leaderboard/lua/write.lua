-- Applies a batch of changes: all of them, or none.
local verb, ttl, horizon = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local now = tonumber(ARGV[5]) -- microseconds
if not now then
  local time = redis.call('TIME')
  now = time[1] * 1e6 + time[2]
end
local LIMIT = 2 ^ 53

-- Redis does not undo a script that fails, so work out every score before the first write.
local changes, results, planned, new_events = {}, {}, {}, {}
for i = 6, #ARGV, 4 do
  local member, value, event, prefix = ARGV[i], tonumber(ARGV[i + 1]), ARGV[i + 2], ARGV[i + 3]
  local old = planned[member] or tonumber(find(member) or '')
  local new, applies = value, true
  if verb == 'add' then
    new = (old or 0) + value
    if event ~= '' then
      local forget_at = tonumber(redis.call('ZSCORE', events, event) or '')
      applies = not new_events[event] and not (forget_at and forget_at > now)
      new_events[event] = new_events[event] or applies
    end
  elseif verb == 'best' and old then
    applies = (high and new >= old) or (not high and new <= old)
  end
  if applies then
    if math.abs(new) >= LIMIT then
      return redis.error_reply('BOARD these points would take a score to 2**53 in size or more')
    end
    planned[member] = new
    changes[#changes + 1] = {member, new, event, prefix}
  end
  results[#results + 1] = exact(applies and new or old or 0)
end

-- The time of arrival as a prefix. It only rises, even if a clock stops or steps back.
local function arrival(given)
  local last = tonumber(redis.call('HGET', meta, 'arrival') or 0)
  local moment = math.max(now, last + 1)
  if given ~= '' then -- a merge brings its own
    moment = high and LIMIT - tonumber(given) or tonumber(given)
  end
  redis.call('HSET', meta, 'arrival', exact(math.max(moment, last)))
  return string.format('%016.0f', high and LIMIT - moment or moment)
end

local function next_prefix(old, old_prefix, same_score, given)
  if ties == 'member' then
    return ''
  elseif ties == 'earliest' then
    return same_score and old_prefix or arrival(given)
  elseif given == '' then -- no second field: keep the old one, or stand last in the tie
    return old and old_prefix or string.rep(high and '0' or 'f', PREFIX_WIDTH)
  elseif verb == 'best' and same_score then
    for i = 1, PREFIX_WIDTH do -- keep the better second field
      if given:byte(i) ~= old_prefix:byte(i) then
        return (given:byte(i) > old_prefix:byte(i)) == high and given or old_prefix
      end
    end
  end
  return given
end

if not stored then
  redis.call('HSET', meta, 'options', options)
end
for _, change in ipairs(changes) do
  local member, new, event, given = unpack(change)
  local old, old_prefix = find(member)
  if old then
    lift(member, old, old_prefix)
  end
  put(member, exact(new), next_prefix(old, old_prefix, old and tonumber(old) == new, given))
  if event ~= '' then
    redis.call('ZADD', events, exact(now + horizon * 1e6), event)
  end
end

if cap ~= 'None' then
  local worst = high and 0 or -1
  for _ = tonumber(cap) + 1, redis.call('ZCARD', scores) do
    remove(redis.call('ZRANGE', scores, worst, worst)[1]:sub(PREFIX_WIDTH + 1))
  end
end

if next(new_events) then
  -- Forget old ids faster than new ones come, but never a whole backlog in one call.
  local stale = math.min(redis.call('ZCOUNT', events, '-inf', exact(now)), #changes + 100)
  if stale > 0 then
    redis.call('ZREMRANGEBYRANK', events, 0, stale - 1)
  end
  local lifetime = ARGV[5] == '' and horizon or math.max(horizon, 86400)
  if redis.call('TTL', events) <= lifetime then
    redis.call('EXPIRE', events, exact(lifetime))
  end
end
expire_in(ttl)
return results
