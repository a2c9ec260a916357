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
  }
end
local ttl, first_argument = ARGV[2], #windows + 3

-- What has aged out cannot come back, so time never goes back either.
local stored_now = tonumber(redis.call('GET', KEYS[1]) or '')
local now = tonumber(ARGV[1]) or tonumber(redis.call('TIME')[1])
now = math.max(now, stored_now or now)

-- Adds (sign 1) or subtracts (sign -1) shares, with one change for each article.
local function change_totals(window, by_second, sign)
  local changes, lines, articles = {}, {}, {}
  for _, shared in pairs(by_second) do
    for _, line in ipairs(shared) do
      if not changes[line] then lines[#lines + 1] = line end
      changes[line] = (changes[line] or 0) + sign
    end
  end
  if #lines == 0 then return end
  for i, line in ipairs(lines) do articles[i] = to_article(line) end

  local scored, gone = {}, {}
  for i, old in ipairs(redis.call('ZMSCORE', window.totals, unpack(articles))) do
    local total = tonumber(old or 0) + changes[lines[i]]
    if total > 0 then
      scored[#scored + 1] = total
      scored[#scored + 1] = articles[i]
    else
      gone[#gone + 1] = articles[i]
    end
  end
  if #scored > 0 then redis.call('ZADD', window.totals, unpack(scored)) end
  if #gone > 0 then redis.call('ZREM', window.totals, unpack(gone)) end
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
    change_totals(window, inside, 1)
    append(window.log, inside)
    redis.call('EXPIRE', window.totals, ttl)
    redis.call('EXPIRE', window.log, ttl)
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
  change_totals(window, aged, -1)
  local due, all_due = take_until(window.early, now)
  add(window, due)
  return all_aged and all_due
end
