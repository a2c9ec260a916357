#!lua
-- Stores data for members who are on the board.
--
-- KEYS: the board's six; for a season, its record.
-- ARGV: options, TTL, role, then pairs of member and JSON.  Reply: how many were on the board.
-- From prelude.lua: data, find, other_seasons, finish_write.
local refusal = other_seasons()
if refusal then return refusal end

local saved = 0
for i = 4, #ARGV, 2 do
  if find(ARGV[i]) then
    redis.call('HSET', data, ARGV[i], ARGV[i + 1])
    saved = saved + 1
  end
end
finish_write()
return saved
