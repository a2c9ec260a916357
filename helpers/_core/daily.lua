-- A prelude. It refuses a write whose `tz` or `keep_days` differs from the name's first.

-- `keep` is in seconds (0: for ever), and `key` is about to be written.
local function claim_days(record, options, keep, key)
  local recorded = redis.call('GET', record)
  if not recorded then -- a key that has no record still shows whether it is kept for ever
    local ttl = redis.call('TTL', key)
    if ttl == -1 and keep > 0 then recorded = 'keep_days=None' end
    if ttl >= 0 and (keep == 0 or ttl > keep + 3600) then
      recorded = 'an expiry in ' .. math.ceil(ttl / 3600) .. ' hours'
    end
  end
  if recorded and recorded ~= options then
    error('REFUSED this name is in use with ' .. recorded .. ', not ' .. options
      .. '. Use the same options or another name, or call take_over()', 0)
  end
  if keep > 0 then
    redis.call('SET', record, options, 'EX', string.format('%.0f', keep + 3600))
  elseif not recorded then
    redis.call('SET', record, options)
  end
end
