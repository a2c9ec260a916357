#!lua
-- Takes one share out of the windows that hold it.
-- KEYS:  the time, recorded ids, retracted ids, marks, then totals, log and early for each window.
-- ARGV:  the time or "server", a TTL, horizon, a share's id, article and second, then each
--        window's length.
-- Reply: the lengths of those windows.
-- From _core/shares.lua: remember.
-- From prelude.lua: open_windows, to_line, save_totals.

local now, windows = open_windows(KEYS, 5, ARGV)
local retracted, ttl, horizon = KEYS[3], ARGV[2], tonumber(ARGV[3])
local id, line, second = ARGV[4], to_line(ARGV[5]), tonumber(ARGV[6])

-- Removes the share from a log, so that it is not subtracted again. Says whether it was there.
local function strike_out(log)
  for _, page in ipairs(redis.call('ZRANGE', log, second, second, 'BYSCORE')) do
    local from, to = string.find(page, '\n' .. line .. '\n', 1, true)
    if from then
      local rest = string.sub(page, 1, from) .. string.sub(page, to + 1)
      -- Added first: a set that became empty would lose its TTL.
      if string.find(rest, '\n.') then redis.call('ZADD', log, second, rest) end
      redis.call('ZREM', log, page)
      return true
    end
  end
  return false
end

redis.call('SET', KEYS[1], now, 'XX', 'EX', ttl)
if tonumber(redis.call('ZSCORE', retracted, id) or now) > now then return {} end

local held_by = {}
for _, window in ipairs(windows) do
  -- A share past the edge has been subtracted, or will be before the next read.
  if second > window.edge then
    if strike_out(window.early) then
      held_by[#held_by + 1] = window.length
    elseif strike_out(window.log) then
      window.changes[line] = -1
      save_totals(window)
      held_by[#held_by + 1] = window.length
    end
  end
end
if #held_by > 0 then
  -- For as long as any window could hold it, the share can neither come back nor go again.
  remember(retracted, {id}, now, math.max(now + horizon, second + windows[#windows].length), ttl)
end
return held_by
