-- The start of every read. A position counts from 0 at the best entry, and a rank from 1.
local ranks = ARGV[2]
local RANGE = high and 'ZREVRANGE' or 'ZRANGE'
local POSITION = high and 'ZREVRANK' or 'ZRANK'

local function count_better(key, score)
  if high then
    return redis.call('ZCOUNT', key, '(' .. score, '+inf')
  end
  return redis.call('ZCOUNT', key, '-inf', '(' .. score)
end

local function rank_of(score, position)
  if ranks == 'ordinal' then
    return position + 1
  end
  -- `levels` holds each score once, so counting there leaves no gap after a tie.
  return count_better(ranks == 'dense' and levels or scores, score) + 1
end

-- Up to `size` entries from position `first`. Only the first one's rank needs the server.
local function slice(first, size)
  local from, to = string.format('%.0f', first), string.format('%.0f', first + size - 1)
  local rows = size > 0 and redis.call(RANGE, scores, from, to, 'WITHSCORES') or {}
  return {first, rows[1] and rank_of(rows[2], first) or 0, rows}
end
