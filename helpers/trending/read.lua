-- Arguments: "top" and n, or "count" and an article.
-- Returns nil if the window has more catching up to do.

local window = windows[1]
local question, subject = unpack(ARGV, first_argument)

local caught_up = step(window)
save_totals(window)
-- Last, and allowed to fail. A full server refuses a SET until the script has removed something,
-- and ageing out is how it gets its memory back.
if stored_now and now > stored_now then redis.pcall('SET', KEYS[1], now, 'KEEPTTL') end
if not caught_up then return false end

if question == 'count' then return tonumber(redis.call('ZSCORE', window.totals, subject) or 0) end
return redis.call('ZRANGE', window.totals, 0, tonumber(subject) - 1, 'REV', 'WITHSCORES')
