-- A prelude. It keeps a script inside the course's database, enters the keys that it makes in the
-- ledger, and hides the ledger. `refused` is a set of command names.
local function guest(send, ledger, db, refused)
  local call = redis.call
  local writes_to_second = {
    RENAME = true, RENAMENX = true, COPY = true, SMOVE = true, LMOVE = true, BLMOVE = true,
    RPOPLPUSH = true, BRPOPLPUSH = true, BITOP = true, XGROUP = true,
  }

  local function without_ledger(names)
    for i = #names, 1, -1 do
      if names[i] == ledger then table.remove(names, i) end
    end
    return names
  end

  local function leaves_database(name, c)
    if name == 'SELECT' then return tostring(c[2]) ~= db end
    for i = 4, name == 'COPY' and #c or 0 do
      if tostring(c[i]):upper() == 'DB' then return true end
    end
    return refused[name]
  end

  return function(name, c)
    if leaves_database(name, c) then
      return {err = 'ERR the course does not run ' .. name .. ' on a server that it shares'}
    elseif name == 'FLUSHDB' then
      for _, key in ipairs(without_ledger(call('SMEMBERS', ledger))) do call('UNLINK', key) end
      return {ok = 'OK'}
    elseif name == 'DBSIZE' then
      return call('DBSIZE') - call('EXISTS', ledger)
    elseif name == 'RANDOMKEY' then
      local key = call('RANDOMKEY')
      if key ~= ledger then return key end
      return without_ledger(call('KEYS', '*'))[1] or false
    elseif name == 'KEYS' or name == 'SCAN' then
      local reply = send(name, c)
      without_ledger(name == 'SCAN' and reply[2] or reply)
      return reply
    end
    local key = c[writes_to_second[name] and 3 or 2]
    if name == 'SORT' then key = c[#c] end
    local is_new = key and redis.pcall('EXISTS', key) == 0
    local reply = send(name, c)
    if is_new and call('EXISTS', key) == 1 then call('SADD', ledger, ledger, key) end
    return reply
  end
end
