#!lua flags=no-writes
-- Looks members up.
--
-- KEYS: the board's first four.  ARGV: options, ranks, then the members.
-- Reply: {position, member, score, rank, prefix} for each that is on the board.
-- From prelude.lua: scores, POSITION, find, rank_of.
local rows = {}
for i = 3, #ARGV do
  local score, prefix = find(ARGV[i])
  if score then
    local position = redis.call(POSITION, scores, prefix .. ARGV[i])
    rows[#rows + 1] = {position, ARGV[i], score, rank_of(score, position), prefix}
  end
end
return rows
