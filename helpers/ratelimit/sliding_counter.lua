-- Two fixed windows. The previous one counts for the share of it that is under a period old.
-- Stored: the time of the last hit, what its window has used, and what the one before used.
--
-- KEYS: the identity's state.  ARGV: limit, per, then the call, which prelude.lua describes.
-- Reply: {remaining, retry, reset, more}. Times are in microseconds.
-- From prelude.lua: now, NEVER, ALONE, answer, split, join, ttl_ms, multiply_divide.

local function sliding_counter(key, limit, per, cost, spend)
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

  -- How long until no more than `room` is in use.
  local function wait_for(room)
    if used <= room then
      return 0
    elseif current > room then -- wait for the next window, and for enough of this one to fade
      return until_end + per - multiply_divide(room, per, current)
    end
    return until_end - multiply_divide(room - current, per, previous) -- the previous one fades
  end

  local retry = cost > limit and NEVER or wait_for(limit - cost)
  if retry == 0 and spend then
    current, used = current + cost, used + cost
    redis.call('SET', key, join(at, current, previous), 'PX', ttl_ms(until_end + per))
  end
  if used == 0 then return limit, retry, 0, 0 end
  local remaining = used < limit and limit - used or 0
  return remaining, retry, wait_for(0), wait_for(limit - remaining - 1)
end

if ALONE then return answer(sliding_counter) end
