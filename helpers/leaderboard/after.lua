#!lua flags=no-writes
-- The entries after the place that an element held when it had a score.
--
-- KEYS: the board's first four.  ARGV: options, ranks, score, element, size.
-- Reply: {the first entry's position, its rank, {element, score, ...}}.
-- From prelude.lua: scores, high, RANGE, bytes_before, count_better, slice.
local score, element, size = ARGV[3], ARGV[4], tonumber(ARGV[5])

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
