-- A window is three sorted sets:
--   totals  each article's count. It always equals the sum of the log.
--   log     the shares in the totals, by second.
--   early   a log of shares whose second has not come yet.
--
-- KEYS: now, recorded, retracted, then totals, log and early for each window.
-- ARGV: the time or "server", a TTL, the length of each window, then the script's own arguments.

local windows = {}
for i = 1, #KEYS / 3 - 1 do
  windows[i] = {
    length = tonumber(ARGV[2 + i]),
    totals = KEYS[3 * i + 1], log = KEYS[3 * i + 2], early = KEYS[3 * i + 3],
    changes = {}, grew = false,
  }
end
local ttl, first_argument = ARGV[2], #windows + 3

-- What has aged out cannot come back, so time never goes back either.
local stored_now = tonumber(redis.call('GET', KEYS[1]) or '')
local now = tonumber(ARGV[1]) or tonumber(redis.call('TIME')[1])
now = math.max(now, stored_now or now)

-- Formatting a number is slow, and the same few small totals come up again and again.
local as_text = {}

-- ZINCRBY for many articles in three commands. An article leaves when it reaches zero.
local function add_to_scores(totals, lines, changes)
  local articles = to_articles(lines)
  local old = redis.call('ZMSCORE', totals, unpack(articles))
  local scored, gone = {}, {}
  for i = 1, #articles do
    local total = (old[i] or 0) + changes[lines[i]]
    if total > 0 then
      as_text[total] = as_text[total] or string.format('%d', total)
      local last = #scored
      scored[last + 1], scored[last + 2] = as_text[total], articles[i]
    else
      gone[#gone + 1] = articles[i]
    end
  end
  if #scored > 0 then redis.call('ZADD', totals, unpack(scored)) end
  if #gone > 0 then redis.call('ZREM', totals, unpack(gone)) end
end

-- Notes shares to add (sign 1) or subtract (sign -1), so that each total is written only once.
local function tally(window, by_second, sign)
  local changes = window.changes
  for _, lines in pairs(by_second) do
    for i = 1, #lines do changes[lines[i]] = (changes[lines[i]] or 0) + sign end
  end
end

-- Writes what was tallied. A script calls this once for each window that it changed.
local function save_totals(window)
  local changes, lines = window.changes, {}
  for line, change in pairs(changes) do
    if change ~= 0 then lines[#lines + 1] = line end
  end
  if #lines > 0 then add_to_scores(window.totals, lines, changes) end
  if window.grew then
    redis.call('EXPIRE', window.totals, ttl)
    redis.call('EXPIRE', window.log, ttl)
  end
end

-- Counts the shares that are inside the window, and keeps the early ones for later.
local function add(window, by_second)
  local inside, early = {}, {}
  for second, lines in pairs(by_second) do
    if second > now then
      early[second] = lines
    elseif second > now - window.length then
      inside[second] = lines
    end
  end
  if next(inside) then
    tally(window, inside, 1)
    append(window.log, inside)
    window.grew = true
  end
  if next(early) then
    append(window.early, early)
    redis.call('EXPIRE', window.early, ttl)
  end
end

-- Moves the window one bounded step towards now. Says whether it got there.
local function step(window)
  local edge = now - window.length
  if newest_second(window.log) <= edge then
    -- Everything has aged out. UNLINK frees the memory in the background, however much it is.
    redis.call('UNLINK', window.totals, window.log)
  end
  local aged, all_aged = take_until(window.log, edge)
  tally(window, aged, -1)
  local due, all_due = take_until(window.early, now)
  add(window, due)
  return all_aged and all_due
end
