-- A list of the allowed hits, oldest first: one entry for each, whatever it cost.
-- An entry is its time, and a running total of costs before and after it. So what a stretch of the
-- log has used is one subtraction. The total wraps round like an odometer, and so stays exact.
local WRAP = 2 ^ 52

-- The first entry that passes `test`, where all later ones pass too: its index, time and total
-- before. It is usually near the front, so take doubling steps from there, then halve the gap.
local function first_entry(key, test)
  local low, high, index, found_time, found_before = 0, nil, 0, nil, nil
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
  local at = math.max(now, last)

  local used, expired = 0, 0
  local any_counts = newest and last > at - per
  if any_counts then
    local index, _, before = first_entry(key, function(time) return time > at - per end)
    used, expired = (total - before) % WRAP, index
  end

  local retry = 0
  if cost > limit then
    retry = NEVER
  elseif used + cost > limit then -- wait for the entry whose leaving makes enough room
    local function makes_room(_, after) return (total - after) % WRAP + cost <= limit end
    local _, time = first_entry(key, makes_room)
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
  return math.max(limit - used, 0), retry, used > 0 and last + per - now or 0
end
