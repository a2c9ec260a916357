#!lua
-- Stores data for members who are on the board.
--
-- KEYS: the board's six; for a season, its record and manifest.
-- ARGV: options, TTL, kind, then pairs of member and JSON.  Reply: how many were on the board.
-- From prelude.lua: meta, data, find, check_data, check_season_options, finish_write.
check_season_options()
check_data()

local saved = 0
for i = 4, #ARGV, 2 do
  if find(ARGV[i]) then
    redis.call('HSET', data, ARGV[i], ARGV[i + 1])
    saved = saved + 1
  end
end
if saved > 0 then redis.call('HSET', meta, 'has_data', 1) end
finish_write()
return saved
