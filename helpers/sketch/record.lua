#!lua
-- Counts shares that are all of one hour.
-- KEYS:  recorded ids, and the hour's marks, counters and candidates.
-- ARGV:  now, the earliest and latest second to accept, horizon, TTLs for ids and for the hour,
--        width, depth, the most candidates, the slots of each share's article, the packed shares.
-- Reply: a letter for each share's outcome.
-- From _core/shares.lua: read_rules, admit.
-- From prelude.lua: open_hour, add.

local shares, outcomes = admit(ARGV[11], {ids = KEYS[1], marks = KEYS[2]}, read_rules(ARGV))

local items, item_of = {}, {}
for _, share in ipairs(shares) do
  local item = item_of[share.article]
  if not item then
    item = {article = share.article, amount = 0, number = share.number}
    items[#items + 1], item_of[share.article] = item, item
  end
  item.amount = item.amount + 1
end
add(open_hour(KEYS, ARGV), items)
return outcomes
