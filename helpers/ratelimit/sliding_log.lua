-- A list of the allowed hits, oldest first: one entry for each, whatever it cost.
-- An entry is its time, and a running total of costs before and after it. So what a stretch of the
-- log has used is one subtraction. The total wraps round like an odometer, and so stays exact.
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

function algorithms.log(key, limit, per, cost, spend)
  local newest = redis.call('LINDEX', key, '-1')
  local last, _, total = split(newest)
  local at = now > last and now or last

  local used, expired = 0, 0
  local any_counts = newest and last > at - per
  if any_counts then
    local oldest, before = split(redis.call('LINDEX', key, '0'))
    if oldest <= at - per then
      expired, oldest, before = first_entry(key, 1, function(time) return time > at - per end)
    end
    used = (total - before) % WRAP
  end

  local retry = 0
  if cost > limit then
    retry = NEVER
  elseif used + cost > limit then -- wait for the entry whose leaving makes enough room
    local function makes_room(_, after) return (total - after) % WRAP + cost <= limit end
    local _, time = first_entry(key, expired, makes_room)
    retry = time + per - now
  elseif spend then
    if newest and not any_counts then
      redis.call('UNLINK', key)
    elseif expired > 0 then
      redis.call('LTRIM', key, expired, '-1')
    end
    used, last = used + cost, at
    redis.call('RPUSH', key, join(at, total, (total + cost) % WRAP))
    redis.call('PEXPIRE', key, ttl_ms(at + per - now))
  end
  return used < limit and limit - used or 0, retry, used > 0 and last + per - now or 0
end
