-- A prelude. It keeps two objects with different options from sharing one name's keys.

-- The error reply for a script to return if `key` holds other options, or else nil.
local function other_options(key, options)
  local stored = redis.call('GET', key)
  if stored and stored ~= options then
    return redis.error_reply('REFUSED this name is in use with ' .. stored .. ', not ' .. options
      .. '. Use the same options or another name. They are recorded in ' .. key)
  end
end

-- The same before a write. Keys that have no record yet take these options as theirs.
local function claim_options(key, options)
  if redis.call('EXISTS', key) == 1 then return other_options(key, options) end
  redis.call('SET', key, options)
end
