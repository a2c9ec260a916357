#!lua
-- Counts shares in every window of one shard.
-- KEYS:  five for ids, retracted ids, the time, then totals, log and early for each window.
-- ARGV:  the time or "server", a TTL, horizon, skew, the packed shares, each window's length.
-- Reply: a letter for each share's outcome.
-- From _core/eviction.lua: check_key.
-- From _core/shares.lua: admit, keep.
-- From prelude.lua: read_time, open_windows, to_lines, age_out, add, save_window.

local manifest, state, retracted, time = KEYS[1], KEYS[4], KEYS[6], KEYS[7]
local ttl, horizon, skew, longest = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[#ARGV]
local batch, now = cjson.decode(ARGV[5]), read_time(time, ARGV)

local windows = open_windows(KEYS, 7, ARGV, now)
check_key(manifest, retracted)
local counted, outcomes = admit(batch, KEYS, {
  now = now, earliest = now - longest + 1, latest = now + skew,
  horizon = horizon, ttl = ttl, retracted = retracted,
})
redis.call('SET', time, now)
keep(manifest, time, ttl)

local by_second, articles, seconds = {}, batch[2], batch[3]
for n = 1, #counted do
  local i = counted[n]
  local list = by_second[seconds[i]] or {}
  by_second[seconds[i]], list[#list + 1] = list, articles[i]
end

-- A last, empty page keeps the early log in existence, so that record_single.lua can add to it.
local early = {'inf', 'end'}
for second, list in pairs(by_second) do
  if second > now then
    local heading = string.format('%.0f id:', second) .. to_lines({batch[1][counted[1]]})
    early[#early + 1], early[#early + 2] = second, heading .. to_lines(list)
  end
end

for _, window in ipairs(windows) do
  -- This removes more than a call can add, so a window that nobody reads stays small too.
  age_out(window)
  if #counted > 0 then
    add(window, by_second)
    redis.call('ZADD', window.early, unpack(early))
    window.grew = true
  end
  save_window(window)
end
if #counted > 0 then redis.call('HSET', state, 'renewed', now, 'singles', 0) end
return outcomes
