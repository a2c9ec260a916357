#!lua flags=no-writes
-- The entries after the place that an element held when it had a score.
--
-- KEYS: the board's first four.  ARGV: options, ranks, score, element, size.
-- Reply: {the first entry's position, its rank, {element, score, ...}}.
-- From prelude.lua: scores, high, RANGE, count_better, slice.
local score, element, size = ARGV[3], ARGV[4], tonumber(ARGV[5])

-- Lua's own < follows the server's locale, but a sorted set compares bytes.
local function bytes_before(a, b)
  for i = 1, math.min(#a, #b) do
    if a:byte(i) ~= b:byte(i) then
      return a:byte(i) < b:byte(i)
    end
  end
  return #a < #b
end

-- The element may have moved or gone, so bisect the entries that have that score now.
local first = count_better(scores, score)
local past = first + redis.call('ZCOUNT', scores, score, score)
while first < past do
  local middle = math.floor((first + past) / 2)
  local other = redis.call(RANGE, scores, middle, middle)[1]
  if (high and bytes_before(other, element)) or (not high and bytes_before(element, other)) then
    past = middle
  else
    first = middle + 1
  end
end
return slice(first, size)
