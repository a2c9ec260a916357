-- A prelude, for every script of a board. It refuses a board that was made with other options,
-- or that has lost a key.
--
-- KEYS start with the board's own: meta, scores, levels, prefixes and, if needed, data and events.
-- A season's end with its manifest. In a write, the record of its options comes just before that.
-- ARGV start with the options, or with '' to accept any. A read's go on with the style of ranks.
-- A write's go on with the TTL and the kind of board: '', 'draft', or a season's options.
-- From _core/eviction.lua: raise_key_lost, check_key, record_key.
local meta, scores, levels, prefixes, data, events = unpack(KEYS, 1, 6)
local manifest = KEYS[#KEYS]:sub(-9) == ':manifest' and KEYS[#KEYS]

local function refuse(why)
  error('REFUSED ' .. why, 0)
end

local stored, has_scores = unpack(redis.call('HMGET', meta, 'options', 'has_scores'))
local options = ARGV[1] == '' and stored or ARGV[1]
if stored and stored ~= options then
  refuse('it was made with (' .. stored .. '), not (' .. options .. ')')
end

local order, ties, cap = string.match(options, 'order=(%S+) ties=(%S+) cap=(%S+)')
local high = order == 'high'
local LIMIT = 2 ^ 53 -- a score holds every whole number that is smaller

-- Redis sorts equal scores by their text. So to break ties in another way, a board stores
-- each member behind a prefix that sorts as wanted. Prefix and member make an "element".
local PREFIX_WIDTH = ties == 'member' and 0 or 16

---- Noticing a lost key. `meta` says which of the others must exist.

local REBUILD = 'Rebuild the board with replace(), or clear() it'
local ranking = PREFIX_WIDTH == 0 and {scores, levels} or {scores, levels, prefixes}
local present = redis.call('EXISTS', unpack(ranking))
if not stored then
  if present > 0 then raise_key_lost(meta, REBUILD) end
  if manifest then check_key(manifest, meta) end
elseif present < #ranking and (present > 0 or has_scores) then
  for _, key in ipairs(ranking) do
    if redis.call('EXISTS', key) == 0 then raise_key_lost(key, REBUILD) end
  end
end

local function check_data()
  if redis.call('EXISTS', data) == 0 and redis.call('HGET', meta, 'has_data') then
    raise_key_lost(data, REBUILD)
  end
end

-- Whether event ids that still count are gone. Their key may expire a moment before they do.
local function events_are_lost(now)
  return redis.call('EXISTS', events) == 0
    and tonumber(redis.call('HGET', meta, 'events_until') or 0) > now + 1e6
end

local function check_events(now)
  if events_are_lost(now) then
    raise_key_lost(events, 'Until those ids expire, a repeated event_id cannot be recognised. '
      .. 'To accept that, delete the field events_until of ' .. meta)
  end
end

-- Records when the board forgets its first event id, and when its last.
local function record_events()
  local last = redis.call('ZRANGE', events, -1, -1, 'WITHSCORES')[2]
  if not last then return end
  if redis.call('HSET', meta, 'events_until', last) == 1 then
    redis.call('HSETNX', meta, 'forgets_from', redis.call('ZRANGE', events, 0, 0, 'WITHSCORES')[2])
  end
  if manifest then record_key(manifest, events) end
end

-- A member's score and prefix. The score is false if the member is absent.
local function find(member)
  local prefix = PREFIX_WIDTH == 0 and '' or redis.call('HGET', prefixes, member)
  return prefix and redis.call('ZSCORE', scores, prefix .. member), prefix
end

-- Lua's own < follows the server's locale, but a sorted set compares bytes.
local function bytes_before(a, b)
  for i = 1, math.min(#a, #b) do
    if a:byte(i) ~= b:byte(i) then return a:byte(i) < b:byte(i) end
  end
  return #a < #b
end

---- Reading. A position counts from 0 at the best entry, and a rank from 1.

local RANGE = high and 'ZREVRANGE' or 'ZRANGE'
local POSITION = high and 'ZREVRANK' or 'ZRANK'

local function count_better(key, score)
  if high then return redis.call('ZCOUNT', key, '(' .. score, '+inf') end
  return redis.call('ZCOUNT', key, '-inf', '(' .. score)
end

local function rank_of(score, position)
  if ARGV[2] == 'ordinal' then return position + 1 end
  -- `levels` holds each score once, so counting there leaves no gap after a tie.
  return count_better(ARGV[2] == 'dense' and levels or scores, score) + 1
end

-- Up to `size` entries from position `first`: {first, its rank, {element, score, ...}}.
local function slice(first, size)
  local from, to = string.format('%.0f', first), string.format('%.0f', first + size - 1)
  local rows = size > 0 and redis.call(RANGE, scores, from, to, 'WITHSCORES') or {}
  return {first, rows[1] and rank_of(rows[2], first) or 0, rows}
end

---- Writing: keeping the board's keys in step.

-- Lua's own conversion keeps 14 digits, and a score can need 17.
local function exact(number)
  return number == 0 and '0' or string.format('%.17g', number)
end

local function microseconds(given)
  if given ~= '' then return tonumber(given) end
  local time = redis.call('TIME')
  return time[1] * 1e6 + time[2]
end

-- The prefix that a member gets with a write. `given` is one that came with it, or ''.
local function next_prefix(old_prefix, same_score, given, now)
  if ties == 'member' then
    return ''
  elseif ties ~= 'earliest' then -- with no second field, keep the old one or stand last in the tie
    return given ~= '' and given or old_prefix or string.rep(high and '0' or 'f', PREFIX_WIDTH)
  elseif same_score then
    return old_prefix
  end
  -- The time of arrival. It only rises, even if a clock stops or steps back. A merge gives its own.
  local last = tonumber(redis.call('HGET', meta, 'arrival') or 0)
  local moment = math.max(now, last + 1)
  if given ~= '' then moment = high and LIMIT - tonumber(given) or tonumber(given) end
  redis.call('HSET', meta, 'arrival', exact(math.max(moment, last)))
  return string.format('%016.0f', high and LIMIT - moment or moment)
end

-- After a score has gone from `old` to `new`. Either may be false.
local function update_levels(old, new)
  if new then redis.call('ZADD', levels, new, new) end
  if old and redis.call('ZCOUNT', scores, old, old) == 0 then
    redis.call('ZREMRANGEBYSCORE', levels, old, old)
  end
end

-- Stores a member behind `prefix`, and takes it from behind `old_prefix` if it had another.
local function put(member, score, prefix, old_prefix)
  if old_prefix and old_prefix ~= prefix then redis.call('ZREM', scores, old_prefix .. member) end
  redis.call('ZADD', scores, score, prefix .. member)
  if PREFIX_WIDTH > 0 and prefix ~= old_prefix then redis.call('HSET', prefixes, member, prefix) end
end

local function remove(member)
  local score, prefix = find(member)
  if not score then return 0 end
  redis.call('ZREM', scores, prefix .. member)
  redis.call('HDEL', prefixes, member)
  if redis.call('HDEL', data, member) == 1 and redis.call('EXISTS', data) == 0 then
    redis.call('HDEL', meta, 'has_data')
  end
  if redis.call('EXISTS', scores) == 0 then redis.call('HDEL', meta, 'has_scores') end
  update_levels(score, false)
  return 1
end

-- Before a write: refuse it if this name's seasons have another keep_days or tz.
local function check_season_options()
  if not manifest then return end
  local recorded = redis.call('GET', KEYS[#KEYS - 1])
  if not recorded then -- a season with no record still shows whether it is kept for ever
    local ttl = redis.call('TTL', meta)
    if ttl == -2 or (ttl == -1) == (ARGV[2] == '0') then return end
    recorded = ttl == -1 and 'keep_days=None' or 'an expiry'
  end
  if recorded == ARGV[3] then return end
  refuse('its seasons have (' .. recorded .. '), not (' .. ARGV[3]
    .. '). To change them, call take_over()')
end

-- After a write: record the options and the keys, apply the cap, and renew the expiry.
local function finish_write()
  local ttl, kind = ARGV[2], ARGV[3]
  if kind == 'draft' then
    redis.call('HINCRBY', meta, 'writes', 1)
  elseif not stored and redis.call('EXISTS', meta, scores) == 0 then
    return
  end
  if not stored then redis.call('HSET', meta, 'options', options) end
  if not has_scores and redis.call('EXISTS', scores) == 1 then
    redis.call('HSET', meta, 'has_scores', 1)
    if redis.call('EXISTS', data) == 1 then redis.call('HSET', meta, 'has_data', 1) end
    record_events()
  end
  if cap ~= 'None' then
    local worst = high and 0 or -1
    for _ = tonumber(cap) + 1, redis.call('ZCARD', scores) do
      remove(redis.call('ZRANGE', scores, worst, worst)[1]:sub(PREFIX_WIDTH + 1))
    end
  end

  if manifest then redis.call('SET', KEYS[#KEYS - 1], kind, 'NX') end
  if ttl ~= '0' then
    redis.call('EXPIRE', meta, ttl)
    local moment = redis.call('PEXPIRETIME', meta)
    for _, key in ipairs({scores, levels, prefixes, data}) do
      redis.call('PEXPIREAT', key, exact(moment))
    end
    if manifest and redis.call('PEXPIRETIME', KEYS[#KEYS - 1]) < moment then
      redis.call('PEXPIREAT', KEYS[#KEYS - 1], exact(moment))
    end
  elseif manifest and redis.call('PERSIST', meta) == 1 then
    for _, key in ipairs({scores, levels, prefixes, data}) do redis.call('PERSIST', key) end
  end
  if manifest then record_key(manifest, meta) end
end
