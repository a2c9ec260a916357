-- Two fixed windows. The previous one counts for the share of it that is under a period old.
-- Stored: the time of the last hit, what its window has used, and what the one before used.
function algorithms.counter(key, limit, per, cost, spend)
  local last, current, previous = split(redis.call('GET', key))
  local at = now > last and now or last
  local start = at - at % per
  if last < start - per then
    current, previous = 0, 0
  elseif last < start then
    current, previous = 0, current
  end
  local until_end = start + per - now
  -- Rounding down what has faded rounds up what still counts.
  local used = current + previous - multiply_divide(previous, at - start, per)

  local retry, room = 0, limit - cost
  if cost > limit then
    retry = NEVER
  elseif current > room then -- wait for the next window, and for enough of this one to fade
    retry = until_end + per - multiply_divide(room, per, current)
  elseif used > room then -- wait for enough of the previous window to fade
    retry = until_end - multiply_divide(room - current, per, previous)
  elseif spend then
    current, used = current + cost, used + cost
    redis.call('SET', key, join(at, current, previous), 'PX', ttl_ms(until_end + per))
  end

  local reset = 0
  if current > 0 then reset = until_end + per elseif used > 0 then reset = until_end end
  return used < limit and limit - used or 0, retry, reset
end
