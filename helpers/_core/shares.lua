-- A prelude. It decides which shares count, for every design of board, and remembers them twice.
--
-- By id, for a while: a sorted set of ids, each scored by the second at which to forget it.
--
-- By position, if they came from a queue: a sorted set of marks, "<log> <last> <first>", each a
-- stretch of a partition or stream that has been counted. Stretches do not overlap. Whatever the
-- queue has committed is one stretch from '0', its high-water mark, so there are only ever a few.
-- Positions are digits of one length, and so compare as text.

local FORGET_PER_STEP = 500
local COUNTED, DUPLICATE, LATE, FUTURE = 'c', 'd', 'l', 'f'

local function remember(key, ids, now, forget_at, ttl)
  if #ids == 0 then return end
  -- Only in step with new ids, so that those from just before a pause are still here after it.
  local stale = math.min(redis.call('ZCOUNT', key, '-inf', now), 2 * #ids, FORGET_PER_STEP)
  if stale > 0 then redis.call('ZREMRANGEBYRANK', key, 0, stale - 1) end
  local score, scored = string.format('%.0f', forget_at), {}
  for i = 1, #ids do scored[2 * i - 1], scored[2 * i] = score, ids[i] end
  redis.call('ZADD', key, unpack(scored))
  if redis.call('TTL', key) < tonumber(ttl) then redis.call('EXPIRE', key, ttl) end
end

-- The last and first positions of the first stretch that ends at or after a position.
local function next_stretch(marks, log, position)
  local from, to = '[' .. log .. ' ' .. position, '(' .. log .. '!'
  local mark = redis.call('ZRANGE', marks, from, to, 'BYLEX', 'LIMIT', 0, 1)[1]
  if mark then return string.match(mark, ' (%d+) (%d+)$') end
end

-- A run is shares that follow one another in a log, but for those that belong to other boards.
-- Returns, for the number of each share that is in a run, whether a mark covers it.
local function find_marked(marks, runs)
  local marked = {}
  for _, run in ipairs(runs) do
    local last, first = next_stretch(marks, run.log, run.positions[1])
    for i, position in ipairs(run.positions) do
      if last and position > last then last, first = next_stretch(marks, run.log, position) end
      marked[run.shares[i]] = last ~= nil and first <= position
    end
  end
  return marked
end

local function raise_high_water(marks, log, position)
  if select(2, next_stretch(marks, log, position)) == '0' then return end
  redis.call('ZREMRANGEBYLEX', marks, '[' .. log .. ' ', '(' .. log .. ' ' .. position .. '!')
  redis.call('ZADD', marks, 0, log .. ' ' .. position .. ' 0')
end

-- Late and future shares stay unmarked, so that if they come again they are still set aside.
local function mark(marks, run, marked, outcomes, ttl)
  local first, wrote = nil, false
  for i = 1, #run.shares + 1 do
    local outcome = i <= #run.shares and not marked[run.shares[i]] and outcomes[run.shares[i]]
    if outcome == COUNTED or outcome == DUPLICATE then
      first = first or run.positions[i]
    elseif first then
      redis.call('ZADD', marks, 0, run.log .. ' ' .. run.positions[i - 1] .. ' ' .. first)
      first, wrote = nil, true
    end
  end
  if wrote then
    raise_high_water(marks, run.log, run.committed)
    redis.call('EXPIRE', marks, ttl)
  end
end

-- Judges a batch, which is what pack() in shares.py makes, and remembers the shares that count.
--   keys:  ids, marks and, if the board has them, retracted ids.
--   rules: now, the earliest and latest second to accept, horizon, and a ttl for ids and marks.
-- Returns the shares to count, as {number, article, second}, and a letter for each outcome.
local function admit(packed, keys, rules)
  local batch, now = cjson.decode(packed), rules.now
  local ids, marked = batch.ids, find_marked(keys.marks, batch.runs)
  local forget_at, retracted = redis.call('ZMSCORE', keys.ids, unpack(ids)), {}
  if keys.retracted and redis.call('EXISTS', keys.retracted) == 1 then
    retracted = redis.call('ZMSCORE', keys.retracted, unpack(ids))
  end

  local outcomes, shares, new_ids, in_batch = {}, {}, {}, {}
  for i = 1, #ids do
    local id, second, queued = ids[i], batch.seconds[i], marked[i] ~= nil
    -- A producer's second copy may have waited in the queue for longer than the horizon.
    local known = forget_at[i] and (queued or tonumber(forget_at[i]) > now)
    if known or marked[i] or in_batch[id] or (retracted[i] and tonumber(retracted[i]) > now) then
      outcomes[i] = DUPLICATE
    elseif second > rules.latest then
      outcomes[i] = FUTURE
    elseif second < rules.earliest then
      outcomes[i] = LATE
    else
      outcomes[i], in_batch[id], new_ids[#new_ids + 1] = COUNTED, true, id
      shares[#new_ids] = {number = i, article = batch.articles[i], second = second}
    end
  end

  remember(keys.ids, new_ids, now, now + rules.horizon, rules.ttl)
  for _, run in ipairs(batch.runs) do mark(keys.marks, run, marked, outcomes, rules.ttl) end
  return shares, table.concat(outcomes)
end

-- The rules for admit, from the first five of a script's arguments.
local function read_rules(argv)
  return {
    now = tonumber(argv[1]), earliest = tonumber(argv[2]), latest = tonumber(argv[3]),
    horizon = tonumber(argv[4]), ttl = argv[5],
  }
end
