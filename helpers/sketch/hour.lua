-- Adding to one hour: its sketch, and its list of candidates.
--
-- KEYS: the remembered ids, the hour's counters, the hour's candidates.
-- ARGV: the settings named below, the slots of each article in turn, then the script's own.

local ids, counters, candidates = KEYS[1], KEYS[2], KEYS[3]
local now, earliest, latest = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local horizon, ids_ttl, hour_ttl = tonumber(ARGV[4]), ARGV[5], ARGV[6]
local width, depth, most_candidates = tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9])
local first_argument = 11

local slots = {}
for slot in string.gmatch(ARGV[10], '%S+') do slots[#slots + 1] = slot end

-- An item has an article, an amount, and the place of that article among those sent.
-- Returns the new value of each item's counters.
local function increment(items)
  -- Made whole at the start: Redis gives a string that grows up to twice the room it needs.
  if redis.call('EXISTS', counters) == 0 then
    redis.call('SETBIT', counters, 32 * width * depth - 1, 0)
  end
  local words, last = {'OVERFLOW', 'SAT'}, 2
  for _, item in ipairs(items) do
    for row = 1, depth do
      words[last + 1], words[last + 2] = 'INCRBY', 'u32'
      words[last + 3], words[last + 4] = slots[(item.place - 1) * depth + row], item.amount
      last = last + 4
    end
  end
  return redis.call('BITFIELD', counters, unpack(words))
end

local function nominate(items, values)
  -- The score of the last place on a full list. Most articles fall short, and cost no more work.
  local last = most_candidates - 1
  local bar = tonumber(redis.call('ZRANGE', candidates, last, last, 'REV', 'WITHSCORES')[2] or 0)
  local scored = {}
  for i, item in ipairs(items) do
    local estimate = math.min(unpack(values, (i - 1) * depth + 1, i * depth))
    if estimate >= bar then
      scored[#scored + 1] = estimate
      scored[#scored + 1] = item.article
    end
  end
  if #scored > 0 then
    redis.call('ZADD', candidates, unpack(scored))
    redis.call('ZREMRANGEBYRANK', candidates, 0, -most_candidates - 1)
  end
end

local function add(items)
  if #items == 0 then return end
  nominate(items, increment(items))
  redis.call('EXPIRE', counters, hour_ttl)
  redis.call('EXPIRE', candidates, hour_ttl)
end
