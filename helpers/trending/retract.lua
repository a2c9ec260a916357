#!lua
-- Takes one share out of the windows that hold it.
-- KEYS:  five for ids, retracted ids, the time, then totals, log and early for each window.
-- ARGV:  the time or "server", a TTL, horizon, a share's id, article and second, then each
--        window's length.
-- Reply: the lengths of those windows.
-- From _core/eviction.lua: check_key.
-- From _core/shares.lua: keep, IDS_PER_STEP.
-- From prelude.lua: read_time, open_windows, to_lines, save_window.

local manifest, retracted, ttl, horizon = KEYS[1], KEYS[6], ARGV[2], tonumber(ARGV[3])
local now, stored = read_time(KEYS[7], ARGV)
local windows = open_windows(KEYS, 7, ARGV, now)
check_key(manifest, retracted)
local id, article, second = ARGV[4], ARGV[5], tonumber(ARGV[6])

-- Removes the share from a log, so that it is not subtracted again. Says whether it was there.
local function remove_share(log)
  for _, page in ipairs(redis.call('ZRANGE', log, second, second, 'BYSCORE')) do
    local from, to = string.find(page, '\n' .. to_lines({article}), 1, true)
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

if stored then redis.call('SET', KEYS[7], now, 'KEEPTTL') end
if tonumber(redis.call('ZSCORE', retracted, id) or now) > now then return {} end

local held_by = {}
for _, window in ipairs(windows) do
  -- A share past the edge has been subtracted, or will be before the next read.
  if second > window.edge then
    local was_early = remove_share(window.early)
    if was_early or remove_share(window.log) then
      if not was_early then window.changes[article] = -1 end
      window.shrank = true
      save_window(window)
      held_by[#held_by + 1] = window.length
    end
  end
end
if #held_by > 0 then
  local expired = math.min(redis.call('ZCOUNT', retracted, '-inf', now), IDS_PER_STEP)
  if expired > 0 then redis.call('ZREMRANGEBYRANK', retracted, 0, expired - 1) end
  -- While any window could hold the share, it can be neither recorded nor retracted again.
  redis.call('ZADD', retracted, math.max(now + horizon, second + windows[#windows].length), id)
  keep(manifest, retracted, ttl)
end
return held_by
