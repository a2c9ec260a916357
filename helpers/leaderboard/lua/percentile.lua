-- Returns how many members have a better score, and how many there are in all.
local score = find(ARGV[3])
if not score then
  return {}
end
return {count_better(scores, score), redis.call('ZCARD', scores)}
