-- One count, which starts again in each window.
-- Stored: the time of the last hit, what its window has used, and 0.
--
-- KEYS: the identity's state.  ARGV: limit, per, then the call, which prelude.lua describes.
-- Reply: {remaining, retry, reset, more}. Times are in microseconds.
-- From prelude.lua: now, NEVER, ALONE, answer, split, join, ttl_ms.

local function fixed_window(key, limit, per, cost, spend)
  local last, used = split(redis.call('GET', key))
  local at = now > last and now or last
  local start = at - at % per
  if last < start then used = 0 end
  local until_end = start + per - now

  local retry = 0
  if cost > limit then
    retry = NEVER
  elseif used + cost > limit then
    retry = until_end
  elseif spend then
    used = used + cost
    redis.call('SET', key, join(at, used, 0), 'PX', ttl_ms(until_end))
  end
  local reset = used > 0 and until_end or 0
  return used < limit and limit - used or 0, retry, reset, reset
end

if ALONE then return answer(fixed_window) end
