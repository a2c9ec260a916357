-- A log says which articles were shared in which second. It is a sorted set of pages, scored by
-- their second. A page is a heading, "<second> <page number>", and then a line for each share.
-- A member per share would cost about 100 bytes more for each.
--
-- Shares travel between these functions as a table: by_second[second] = {line, line, ...}.

-- These also keep every list below the 8,000 values that Lua can unpack.
local PAGE_BYTES = 2000
local SHARES_PER_STEP = 500
local PAGES_PER_FETCH = 50

-- Byte 255 is never part of UTF-8, so it can stand in for a line break in an article's name.
local function to_line(article)
  if not string.find(article, '\n', 1, true) then return article end
  return (string.gsub(article, '\n', '\255'))
end

local function to_articles(lines)
  if not string.find(table.concat(lines), '\255', 1, true) then return lines end
  local articles = {}
  for i, line in ipairs(lines) do articles[i] = string.gsub(line, '\255', '\n') end
  return articles
end

local function lines_at(by_second, second)
  by_second[second] = by_second[second] or {}
  return by_second[second]
end

local function newest_second(log)
  return tonumber(redis.call('ZRANGE', log, -1, -1, 'WITHSCORES')[2]) or -math.huge
end

-- Removes and returns the last page of a second if it has room, or else starts the next one.
local function open_page(log, second, newest)
  local number = 0
  if second <= newest then
    local last = redis.call('ZRANGE', log, second, second, 'BYSCORE', 'REV', 'LIMIT', 0, 1)[1]
    if last and #last < PAGE_BYTES then
      redis.call('ZREM', log, last)
      return last
    end
    if last then number = tonumber(string.match(last, ' (%d+)\n')) + 1 end
  end
  return string.format('%.0f %06d\n', second, number)
end

local function append(log, by_second)
  local newest, scored = newest_second(log), {}
  for second, lines in pairs(by_second) do
    scored[#scored + 1] = second
    scored[#scored + 1] = open_page(log, second, newest) .. table.concat(lines, '\n') .. '\n'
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
      local next_line = string.gmatch(pages[used], '([^\n]+)\n')
      local heading = next_line()
      local lines = lines_at(by_second, tonumber(string.match(heading, '^%S+')))
      for line in next_line do
        lines[#lines + 1] = line
        taken = taken + 1
      end
    end
    if used > 0 then redis.call('ZREMRANGEBYRANK', log, 0, used - 1) end
    if used == #pages and used < PAGES_PER_FETCH then return by_second, true end
  end
  return by_second, false
end

-- Removes one share, so that it is not subtracted again as it ages out. Says if there was one.
local function strike_out(log, second, line)
  for _, page in ipairs(redis.call('ZRANGE', log, second, second, 'BYSCORE')) do
    local from, to = string.find(page, '\n' .. line .. '\n', 1, true)
    if from then
      local rest = string.sub(page, 1, from) .. string.sub(page, to + 1)
      -- Added first: a set that became empty would lose its TTL.
      if string.find(rest, '\n.') then redis.call('ZADD', log, second, rest) end
      redis.call('ZREM', log, page)
      return true
    end
  end
  return false
end
