-- A prelude, for the scripts of Trending.
-- From _core/eviction.lua: check_key, record_key.
--
-- A window is three sorted sets:
--   totals  each article's count. It always equals the sum of the log.
--   log     the shares in the totals.
--   early   a log of the shares that wait to join the totals: those whose second has not come, and
--           those that were recorded one at a time. A read first adds the ones that are due.
--
-- A log is a sorted set of pages, scored by their second. A page is a heading, "<second> <name of
-- the page>", and then a line for each share. A member for each would cost about 100 bytes more.
-- The log numbers a second's pages. An early page is named by the id of a share, to make it unique.
-- Shares travel between these functions as a table: by_second[second] = {article, article, ...}.

-- These also keep every list below the 8,000 values that Lua can unpack.
local PAGE_BYTES = 2000
local SHARES_PER_STEP = 500
local PAGES_PER_FETCH = 50

-- Converting a number is slow, and the same changes and seconds come up again and again.
local as_text, as_number = {}, {}

---- Logs ----

-- Byte 255 is never part of UTF-8, so it can stand in for a line break in an article's name.
local function to_lines(articles)
  local lines = articles
  if string.find(table.concat(articles), '\n', 1, true) then
    lines = {}
    for i, article in ipairs(articles) do lines[i] = string.gsub(article, '\n', '\255') end
  end
  return table.concat(lines, '\n') .. '\n'
end

-- Adds a page's shares to by_second, and returns how many it has.
local function read_page(page, by_second)
  local find, sub = string.find, string.sub
  local score = sub(page, 1, find(page, ' ', 1, true) - 1)
  local second = as_number[score] or tonumber(score)
  local articles = by_second[second] or {}
  as_number[score], as_text[second], by_second[second] = second, score, articles
  local before, line_break, length = #articles, find(page, '\n', 1, true), #page
  local count, has_stand_in = before, find(page, '\255', 1, true)
  while line_break < length do -- A plain search is much quicker than a pattern.
    local first = line_break + 1
    line_break, count = find(page, '\n', first, true), count + 1
    local line = sub(page, first, line_break - 1)
    articles[count] = has_stand_in and string.gsub(line, '\255', '\n') or line
  end
  return count - before
end

local function newest_second(log)
  return tonumber(redis.call('ZRANGE', log, -1, -1, 'WITHSCORES')[2]) or -math.huge
end

-- Removes and returns the last page of a second if it has room, or else starts the next one.
local function open_page(log, second, newest)
  local score, number = as_text[second], '000000'
  if second <= newest then
    local last = redis.call('ZRANGE', log, score, score, 'BYSCORE', 'REV', 'LIMIT', 0, 1)[1]
    if last and #last < PAGE_BYTES then
      redis.call('ZREM', log, last)
      return last
    end
    if last then number = string.format('%06d', string.match(last, ' (%d+)\n') + 1) end
  end
  return score .. ' ' .. number .. '\n'
end

local function append(log, by_second)
  local newest, scored = newest_second(log), {}
  for second, articles in pairs(by_second) do
    as_text[second] = as_text[second] or string.format('%.0f', second)
    scored[#scored + 1] = as_text[second]
    scored[#scored + 1] = open_page(log, second, newest) .. to_lines(articles)
  end
  redis.call('ZADD', log, unpack(scored))
end

-- Removes and returns one step's worth of the shares up to a second, and whether that was all.
local function take_until(log, last_second)
  local by_second, taken = {}, 0
  while taken < SHARES_PER_STEP do
    local pages =
      redis.call('ZRANGE', log, '-inf', last_second, 'BYSCORE', 'LIMIT', 0, PAGES_PER_FETCH)
    local used = 0
    while used < #pages and taken < SHARES_PER_STEP do
      used = used + 1
      taken = taken + read_page(pages[used], by_second)
    end
    if used > 0 then redis.call('ZREMRANGEBYRANK', log, 0, used - 1) end
    if used == #pages and used < PAGES_PER_FETCH then return by_second, true end
  end
  return by_second, false
end

---- Windows ----

-- Every script's KEYS start with the manifest, and end with the time and then totals, log and early
-- for each window. Its ARGV start with the time (or "server") and a TTL, and end with each window's
-- length.

-- Returns the time, and the stored time. Time never goes back, as what aged out cannot return.
local function read_time(time_key, argv)
  local now = tonumber(argv[1]) or tonumber(redis.call('TIME')[1])
  local stored = tonumber(redis.call('GET', time_key))
  return math.max(now, stored or now), stored
end

-- Returns the windows, or raises if one of their keys was evicted.
local function open_windows(keys, time_index, argv, now)
  if redis.call('EXISTS', unpack(keys, time_index)) <= #keys - time_index then
    for i = time_index, #keys do check_key(keys[1], keys[i]) end
  end
  local windows, count = {}, (#keys - time_index) / 3
  for i = 1, count do
    local length, key = tonumber(argv[#argv - count + i]), time_index + 3 * i - 2
    windows[i] = {
      manifest = keys[1], totals = keys[key], log = keys[key + 1], early = keys[key + 2],
      length = length, now = now, edge = now - length, ttl = argv[2], changes = {},
    }
  end
  return windows
end

-- Notes shares to add (sign 1) or subtract (sign -1), so that each total is written only once.
local function tally(window, by_second, sign)
  local changes = window.changes
  for _, articles in pairs(by_second) do
    for i = 1, #articles do
      local article = articles[i]
      changes[article] = (changes[article] or 0) + sign
    end
  end
end

-- Writes what was tallied. A script calls this once for each window that it changed.
local function save_window(window)
  if not (window.grew or window.shrank) then return end
  local call, totals = redis.call, window.totals
  for article, change in pairs(window.changes) do
    if change ~= 0 then
      if not as_text[change] then as_text[change] = string.format('%d', change) end
      call('ZINCRBY', totals, as_text[change], article)
    end
  end
  call('ZREMRANGEBYSCORE', totals, '-inf', '0')
  for _, key in ipairs({totals, window.log, window.early}) do
    -- On a busy board, most calls find the key renewed and listed a moment ago.
    if call('TTL', key) ~= tonumber(window.ttl) then
      if window.grew then call('EXPIRE', key, window.ttl) end
      record_key(window.manifest, key)
    end
  end
end

-- Counts the shares that are inside the window. Others are ignored.
local function add(window, by_second)
  local inside = {}
  for second, articles in pairs(by_second) do
    if second > window.edge and second <= window.now then inside[second] = articles end
  end
  if next(inside) then
    tally(window, inside, 1)
    append(window.log, inside)
    window.grew = true
  end
end

-- Moves the window one bounded step towards now. Says whether it got there.
local function age_out(window)
  if newest_second(window.log) <= window.edge then
    -- Everything has aged out. UNLINK frees the memory in the background, however much it is.
    window.shrank = redis.call('UNLINK', window.totals, window.log) > 0
  end
  local aged, all_aged = take_until(window.log, window.edge)
  tally(window, aged, -1)
  local due, all_due = take_until(window.early, window.now)
  add(window, due)
  if next(aged) or next(due) then window.shrank = true end
  return all_aged and all_due
end
