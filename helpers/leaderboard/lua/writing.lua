-- The start of every write: keeping the board's keys in step.

-- Lua's own conversion keeps 14 digits, and a score can need 17.
local function exact(number)
  return number == 0 and '0' or string.format('%.17g', number)
end

local function put(member, score, prefix)
  redis.call('ZADD', scores, score, prefix .. member)
  redis.call('ZADD', levels, score, score)
  if PREFIX_WIDTH > 0 then
    redis.call('HSET', prefixes, member, prefix)
  end
end

local function lift(member, score, prefix)
  redis.call('ZREM', scores, prefix .. member)
  if redis.call('ZCOUNT', scores, score, score) == 0 then
    redis.call('ZREMRANGEBYSCORE', levels, score, score)
  end
end

local function remove(member)
  local score, prefix = find(member)
  if not score then
    return 0
  end
  lift(member, score, prefix)
  redis.call('HDEL', prefixes, member)
  redis.call('HDEL', data, member)
  return 1
end

-- The keys expire in the same millisecond, so nobody sees half a board.
-- 0 sets no TTL, and less than 0 also takes an earlier one away.
local function expire_in(seconds)
  if seconds > 0 then
    redis.call('EXPIRE', meta, exact(seconds))
    local moment = exact(redis.call('PEXPIRETIME', meta))
    for _, key in ipairs({scores, levels, prefixes, data}) do
      redis.call('PEXPIREAT', key, moment)
    end
  elseif seconds < 0 and redis.call('PERSIST', meta) == 1 then
    for _, key in ipairs({scores, levels, prefixes, data}) do
      redis.call('PERSIST', key)
    end
  end
end
