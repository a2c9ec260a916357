-- Arguments: an id for this step of the batch, its time, the packed counts.
-- Returns the step's outcome.

local step = {id = ARGV[first_argument], at = tonumber(ARGV[first_argument + 1])}
local outcomes, new_ids = judge(ids, {step}, now, earliest, latest)
if outcomes[1] ~= 'counted' then return outcomes[1] end
remember(ids, new_ids, now, horizon, ids_ttl)

local items = {}
for article, amount in string.gmatch(ARGV[first_argument + 2], '([^\255]+)\255(%d+)\255') do
  items[#items + 1] = {article = article, amount = amount, place = #items + 1}
end
add(items)
return 'counted'
