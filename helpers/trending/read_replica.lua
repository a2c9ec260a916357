#!lua flags=no-writes
-- Answers as read.lua does, where nothing can be aged out: it corrects the totals as it reads them.
-- KEYS:  the manifest, the time, and the window's totals, log and early.
-- ARGV:  the time or "server", a TTL, "top" and n or "count" and an article, the window's length.
-- Reply: member, score, member, score... for at least the top n, in no order. Or a count. If there
--        is too much to correct in one step, the text "<the time> <the window's version>".
-- From prelude.lua: read_time, open_windows, newest_second, read_page, tally, PAGES_PER_FETCH.

local MOST_TO_CORRECT = 4000

local now = read_time(KEYS[2], ARGV)
local window, question, subject = open_windows(KEYS, 2, ARGV, now)[1], ARGV[3], ARGV[4]

-- Says whether it got to the end.
local corrected = 0
local function tally_between(log, first, last, sign)
  for offset = 0, MOST_TO_CORRECT, PAGES_PER_FETCH do
    local pages =
      redis.call('ZRANGE', log, first, last, 'BYSCORE', 'LIMIT', offset, PAGES_PER_FETCH)
    for _, page in ipairs(pages) do
      local by_second = {}
      corrected = corrected + read_page(page, by_second)
      if corrected > MOST_TO_CORRECT then return false end
      tally(window, by_second, sign)
    end
    if #pages < PAGES_PER_FETCH then return true end
  end
end

local all_aged = newest_second(window.log) <= window.edge
local finished = all_aged or tally_between(window.log, '-inf', window.edge, -1)
if not (finished and tally_between(window.early, window.edge + 1, now, 1)) then
  -- Ageing out takes the first pages of these logs, so they show whether any has happened.
  local first_pages = (redis.call('ZRANGE', window.log, 0, 0)[1] or '')
    .. (redis.call('ZRANGE', window.early, 0, 0)[1] or '')
  return string.format('%.0f %s', now, redis.sha1hex(first_pages))
end

local function total(article)
  local stored = not all_aged and redis.call('ZSCORE', window.totals, article)
  return tonumber(stored or 0) + (window.changes[article] or 0)
end
if question == 'count' then return total(subject) end

local rows = {}
local function add_row(article)
  local count = total(article)
  if count > 0 then rows[#rows + 1], rows[#rows + 2] = article, count end
end

-- The top n are among the articles that gained, and the leaders down to the nth that is unchanged.
for article, change in pairs(window.changes) do
  if change > 0 then add_row(article) end
end
local n, first, unchanged = tonumber(subject), 0, 0
while not all_aged and unchanged < n do
  local leaders = redis.call('ZRANGE', window.totals, first, first + n - 1, 'REV')
  if #leaders == 0 then break end
  for _, article in ipairs(leaders) do
    local change = window.changes[article] or 0
    if change <= 0 then add_row(article) end
    if change == 0 then unchanged = unchanged + 1 end
  end
  first = first + n
end
return rows
