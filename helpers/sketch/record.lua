-- Argument: the packed shares, all of one hour.
-- Returns an outcome for each share.

local shares = read_shares(ARGV[first_argument])
local outcomes, new_ids = judge(ids, shares, now, earliest, latest)
remember(ids, new_ids, now, horizon, ids_ttl)

local items, item_of = {}, {}
for place, share in ipairs(shares) do
  if outcomes[place] == 'counted' then
    local item = item_of[share.article]
    if not item then
      item = {article = share.article, amount = 0, place = place}
      items[#items + 1], item_of[share.article] = item, item
    end
    item.amount = item.amount + 1
  end
end
add(items)
return outcomes
