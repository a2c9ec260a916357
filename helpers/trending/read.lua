-- Arguments: "top" and n, or "count" and an article.
-- Returns nil if the window has more catching up to do.

local window = windows[1]
local question, subject = unpack(ARGV, first_argument)

if stored_now and now > stored_now then redis.call('SET', KEYS[1], now, 'KEEPTTL') end
local caught_up = step(window)
save_totals(window)
if not caught_up then return false end

if question == 'count' then return tonumber(redis.call('ZSCORE', window.totals, subject) or 0) end
return redis.call('ZRANGE', window.totals, 0, tonumber(subject) - 1, 'REV', 'WITHSCORES')
