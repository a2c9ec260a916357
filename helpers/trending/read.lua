#!lua flags=allow-oom
-- Ages one window out, and reads it. Ageing out is how a full server gets its memory back.
-- KEYS:  the time, and the window's totals, log and early.
-- ARGV:  the time or "server", a TTL, "top" and n or "count" and an article, the window's length.
-- Reply: member, score, member, score... or a count. Nil if the window has more catching up to do.
-- From prelude.lua: open_windows, age_out, save_totals.

local now, windows = open_windows(KEYS, 2, ARGV)
local window, question, subject = windows[1], ARGV[3], ARGV[4]

if now > tonumber(redis.call('GET', KEYS[1]) or now) then
  redis.call('SET', KEYS[1], now, 'KEEPTTL')
end
local caught_up = age_out(window)
save_totals(window)
if not caught_up then return false end

if question == 'count' then return tonumber(redis.call('ZSCORE', window.totals, subject) or 0) end
return redis.call('ZRANGE', window.totals, 0, tonumber(subject) - 1, 'REV', 'WITHSCORES')
