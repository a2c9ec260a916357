#!lua flags=allow-oom
-- Takes members off the board. It frees memory, so it runs on a full server too.
--
-- KEYS: the board's six; for a season, its record and manifest.
-- ARGV: options, TTL, kind, then the members.
-- Reply: how many were on the board.
-- From prelude.lua: remove, check_season_options, finish_write.
check_season_options()

local removed = 0
for i = 4, #ARGV do
  removed = removed + remove(ARGV[i])
end
finish_write()
return removed
