#!lua flags=no-writes
-- Answers as read.lua does, where nothing can be aged out: it corrects the totals as it reads them.
-- KEYS:  the time, and the window's totals, log and early.
-- ARGV:  the time or "server", a TTL, "top" and n or "count" and an article, the window's length.
-- Reply: member, score, member, score... for at least the top n, in no order. Or a count.
-- From prelude.lua: open_windows, newest_second, read_page, tally, to_line, to_articles.

local now, windows = open_windows(KEYS, 2, ARGV)
local window, question, subject = windows[1], ARGV[3], ARGV[4]

local function tally_between(log, first, last, sign)
  for _, page in ipairs(redis.call('ZRANGE', log, first, last, 'BYSCORE')) do
    local by_second = {}
    read_page(page, by_second)
    tally(window, by_second, sign)
  end
end

local all_aged = newest_second(window.log) <= window.edge
if not all_aged then tally_between(window.log, '-inf', window.edge, -1) end
tally_between(window.early, window.edge + 1, now, 1)

local function total(article)
  local stored = not all_aged and redis.call('ZSCORE', window.totals, article)
  return tonumber(stored or 0) + (window.changes[to_line(article)] or 0)
end
if question == 'count' then return total(subject) end

local rows = {}
local function offer(article)
  local count = total(article)
  if count > 0 then rows[#rows + 1], rows[#rows + 2] = article, count end
end

-- The top n are among the articles that gained, and the leaders down to the nth that is unchanged.
for line, change in pairs(window.changes) do
  if change > 0 then offer(to_articles({line})[1]) end
end
local n, first, unchanged = tonumber(subject), 0, 0
while not all_aged and unchanged < n do
  local leaders = redis.call('ZRANGE', window.totals, first, first + n - 1, 'REV')
  if #leaders == 0 then break end
  for _, article in ipairs(leaders) do
    local change = window.changes[to_line(article)] or 0
    if change <= 0 then offer(article) end
    if change == 0 then unchanged = unchanged + 1 end
  end
  first = first + n
end
return rows
