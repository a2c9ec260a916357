#!lua
-- Gives members their scores. With 'best', a member keeps its old score if that is better.
--
-- KEYS: the board's six; for a season, its record and manifest.
-- ARGV: options, TTL, kind, now, 'set' or 'best'; then member, score, '' and prefix for each row.
-- Reply: the member's score after each row.
-- From prelude.lua: high, find, bytes_before, exact, microseconds, next_prefix, put, update_levels,
-- check_season_options, finish_write.
check_season_options()
local now, only_better = microseconds(ARGV[4]), ARGV[5] == 'best'

local results = {}
for i = 6, #ARGV, 4 do
  local member, new, given = ARGV[i], tonumber(ARGV[i + 1]), ARGV[i + 3]
  local old, old_prefix = find(member)
  local same_score = old and tonumber(old) == new
  if only_better and old and not same_score and (new < tonumber(old)) == high then
    new = tonumber(old)
  else
    local prefix = next_prefix(old and old_prefix, same_score, given, now)
    if only_better and same_score and bytes_before(prefix, old_prefix) == high then
      prefix = old_prefix -- it is listed first
    end
    put(member, exact(new), prefix, old_prefix)
    update_levels(old, exact(new))
  end
  results[#results + 1] = exact(new)
end
finish_write()
return results
