-- ARGV[3] onwards are members. Returns a row for each one that is on the board.
local rows = {}
for i = 3, #ARGV do
  local score, prefix = find(ARGV[i])
  if score then
    local position = redis.call(POSITION, scores, prefix .. ARGV[i])
    rows[#rows + 1] = {position, ARGV[i], score, rank_of(score, position), prefix}
  end
end
return rows
