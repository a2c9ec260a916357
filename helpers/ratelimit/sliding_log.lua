-- A list of the allowed hits, oldest first: one entry for each, whatever it cost.
-- An entry is its time, and a running total of costs before and after it. So what a stretch of the
-- log has used is one subtraction. The total wraps round like an odometer, and so stays exact.
--
-- KEYS: the identity's state.  ARGV: limit, per, then the call, which prelude.lua describes.
-- Reply: {remaining, retry, reset, more}. Times are in microseconds.
-- From prelude.lua: now, NEVER, ALONE, answer, split, join, ttl_ms.

local WRAP = 2 ^ 52

-- The first entry from `low` on that passes `test`, as all later ones do: its index, time and
-- total before. It is usually near the front, so take doubling steps, then halve the gap.
local function first_entry(key, low, test)
  local index, high, found_time, found_before = low, nil, nil, nil
  while low ~= high do
    local entry = redis.call('LINDEX', key, index)
    local time, before, after = split(entry)
    if not entry or test(time, after) then
      high, found_time, found_before = index, time, before
    else
      low = index + 1
    end
    index = high and math.floor((low + high) / 2) or 2 * index + 1
  end
  return high, found_time, found_before
end

local function sliding_log(key, limit, per, cost, spend)
  local newest = redis.call('LINDEX', key, '-1')
  local last, _, total = split(newest)
  local at = now > last and now or last

  local used, expired, oldest = 0, 0, at
  local any_counts = newest and last > at - per
  if any_counts then
    local before
    oldest, before = split(redis.call('LINDEX', key, '0'))
    if oldest <= at - per then
      expired, oldest, before = first_entry(key, 1, function(time) return time > at - per end)
    end
    used = (total - before) % WRAP
  end

  -- How long until the entry leaves after which no more than `room` is in use.
  local function wait_for(room)
    local function makes_room(_, after) return (total - after) % WRAP <= room end
    local _, time = first_entry(key, expired, makes_room)
    return time + per - now
  end

  local retry = 0
  if cost > limit then
    retry = NEVER
  elseif used + cost > limit then
    retry = wait_for(limit - cost)
  elseif spend then
    used, last = used + cost, at
    redis.call('RPUSH', key, join(at, total, (total + cost) % WRAP))
    if expired > 0 or (newest and not any_counts) then
      redis.call('LTRIM', key, any_counts and expired or '-1', '-1')
    end
    redis.call('PEXPIRE', key, ttl_ms(at + per - now))
  end
  if used == 0 then return limit, retry, 0, 0 end
  if used > limit then return 0, retry, last + per - now, wait_for(limit - 1) end -- it was lowered
  return limit - used, retry, last + per - now, oldest + per - now
end

if ALONE then return answer(sliding_log) end
