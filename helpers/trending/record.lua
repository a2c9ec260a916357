#!lua
-- Counts shares in every window of one shard.
-- KEYS:  the time, recorded ids, retracted ids, marks, then totals, log and early for each window.
-- ARGV:  the time or "server", a TTL, horizon, skew, the packed shares, each window's length.
-- Reply: a letter for each share's outcome.
-- From _core/shares.lua: admit.
-- From prelude.lua: open_windows, lines_at, to_line, age_out, add, save_totals.

local now, windows = open_windows(KEYS, 5, ARGV)
local ttl, horizon, skew, packed = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]
redis.call('SET', KEYS[1], now, 'EX', ttl)

local shares, outcomes = admit(packed, {ids = KEYS[2], retracted = KEYS[3], marks = KEYS[4]}, {
  now = now, earliest = windows[#windows].edge + 1, latest = now + skew,
  horizon = horizon, ttl = ttl,
})
local by_second = {}
for _, share in ipairs(shares) do
  table.insert(lines_at(by_second, share.second), to_line(share.article))
end

for _, window in ipairs(windows) do
  -- This removes more than a call can add, so a window that nobody reads stays small too.
  age_out(window)
  add(window, by_second)
  save_totals(window)
end
return outcomes
