-- ARGV[2] onwards are members. Returns how many were on the board.
local removed = 0
for i = 2, #ARGV do
  removed = removed + remove(ARGV[i])
end
return removed
