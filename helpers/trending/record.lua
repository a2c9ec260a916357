-- Arguments: horizon, skew, the packed shares.
-- Returns an outcome for each share.

local horizon, skew = tonumber(ARGV[first_argument]), tonumber(ARGV[first_argument + 1])
local shares = read_shares(ARGV[first_argument + 2])
local longest = windows[#windows].length

redis.call('SET', KEYS[1], now, 'EX', ttl)
local outcomes, new_ids = judge(KEYS[2], shares, now, now - longest + 1, now + skew)
remember(KEYS[2], new_ids, now, horizon, ttl)

local by_second = {}
for i, share in ipairs(shares) do
  if outcomes[i] == 'counted' then
    table.insert(lines_at(by_second, share.at), to_line(share.article))
  end
end
for _, window in ipairs(windows) do
  -- A step removes more than a call can add, so a window that nobody reads stays small too.
  step(window)
  add(window, by_second)
  save_totals(window)
end
return outcomes
