-- ARGV[3] onwards are pairs of member and JSON. Returns how many were on the board.
local saved = 0
for i = 3, #ARGV, 2 do
  if find(ARGV[i]) then
    redis.call('HSET', data, ARGV[i], ARGV[i + 1])
    saved = saved + 1
  end
end
expire_in(tonumber(ARGV[2]))
return saved
