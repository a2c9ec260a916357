-- Remembered ids: a sorted set whose scores are the times at which to forget them.

local FORGET_PER_STEP = 500

local function remember(key, ids, now, horizon, ttl)
  if #ids == 0 then return end
  local stale = math.min(redis.call('ZCOUNT', key, '-inf', now), FORGET_PER_STEP)
  if stale > 0 then redis.call('ZREMRANGEBYRANK', key, 0, stale - 1) end
  local forget_at, scored = string.format('%.0f', now + horizon), {}
  for i, id in ipairs(ids) do
    scored[2 * i - 1], scored[2 * i] = forget_at, id
  end
  redis.call('ZADD', key, unpack(scored))
  redis.call('EXPIRE', key, ttl)
end

-- Undoes pack() in shares.py.
local function read_shares(packed)
  local shares = {}
  for id, article, at in string.gmatch(packed, '([^\255]+)\255([^\255]+)\255([^\255]+)\255') do
    shares[#shares + 1] = {id = id, article = article, at = tonumber(at)}
  end
  return shares
end

-- Returns an outcome for each share, and the ids of those to count.
local function judge(key, shares, now, earliest, latest)
  local ids = {}
  for i, share in ipairs(shares) do ids[i] = share.id end
  local forget_at = redis.call('ZMSCORE', key, unpack(ids))

  local outcomes, new_ids, in_batch = {}, {}, {}
  for i, share in ipairs(shares) do
    if in_batch[share.id] or (forget_at[i] and tonumber(forget_at[i]) > now) then
      outcomes[i] = 'duplicate'
    elseif share.at > latest then
      outcomes[i] = 'future'
    elseif share.at < earliest then
      outcomes[i] = 'late'
    else
      outcomes[i] = 'counted'
      in_batch[share.id] = true
      new_ids[#new_ids + 1] = share.id
    end
  end
  return outcomes, new_ids
end
