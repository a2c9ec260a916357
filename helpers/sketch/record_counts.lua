#!lua
-- Counts one step of a batch of sums. The step is judged as if it were one share.
-- KEYS:  the ids of steps, and the hour's marks, counters and candidates.
-- ARGV:  now, the earliest and latest second to accept, horizon, TTLs for ids and for the hour,
--        width, depth, the most candidates, the slots of each article, the step as a packed share,
--        and JSON: [[article, amount], ...].
-- Reply: a letter for the step's outcome.
-- From _core/shares.lua: read_rules, admit.
-- From prelude.lua: open_hour, add.

local admitted, outcome = admit(ARGV[11], {ids = KEYS[1], marks = KEYS[2]}, read_rules(ARGV))
if #admitted == 0 then return outcome end

local items = {}
for number, row in ipairs(cjson.decode(ARGV[12])) do
  items[number] = {article = row[1], amount = row[2], number = number}
end
add(open_hour(KEYS, ARGV), items)
return outcome
