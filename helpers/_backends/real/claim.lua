-- Counts the keys that the course did not make. If there are none, it can empty the database and
-- mark it.
-- KEYS: the ledger.  ARGV: 'take', to empty and mark.  Reply: {count, one such key}.
local ledger = KEYS[1]
local ours = {}
if redis.call('TYPE', ledger).ok == 'set' then
  for _, name in ipairs(redis.call('SMEMBERS', ledger)) do
    if redis.call('EXISTS', name) == 1 then ours[#ours + 1] = name end
  end
end

local others = redis.call('DBSIZE') - #ours
if others > 0 and #ours == 0 then return {others} end
-- DBSIZE also counts keys that have expired and are not yet collected. SCAN does not.
local cursor = '0'
while others > 0 do
  local page = redis.call('SCAN', cursor, 'COUNT', 1000)
  for _, name in ipairs(page[2]) do
    if redis.call('SISMEMBER', ledger, name) == 0 then return {others, name} end
  end
  cursor = page[1]
  if cursor == '0' then break end
end

if ARGV[1] == 'take' then
  -- The old ledger is among them, so a name that was once the course's is so no longer.
  for _, name in ipairs(ours) do redis.call('UNLINK', name) end
  redis.call('SADD', ledger, ledger)
end
return {0}
