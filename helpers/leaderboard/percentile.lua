#!lua flags=no-writes
-- Where a member stands.
--
-- KEYS: the board's first four.  ARGV: options, ranks, member.
-- Reply: {how many have a better score, how many there are}, or {} if it is absent.
-- From prelude.lua: scores, find, count_better.
local score = find(ARGV[3])
if not score then
  return {}
end
return {count_better(scores, score), redis.call('ZCARD', scores)}
