-- Arguments: horizon, one packed share.
-- Returns the lengths of the windows that held the share.

local horizon = tonumber(ARGV[first_argument])
local share = read_shares(ARGV[first_argument + 1])[1]
local line = to_line(share.article)

redis.call('SET', KEYS[1], now, 'XX', 'EX', ttl)
local forget_at = redis.call('ZSCORE', KEYS[3], share.id)
if forget_at and tonumber(forget_at) > now then return {} end

local held_by = {}
for _, window in ipairs(windows) do
  -- A share past the edge has been subtracted, or will be before the next read.
  if share.at > now - window.length then
    if strike_out(window.early, share.at, line) then
      held_by[#held_by + 1] = window.length
    elseif strike_out(window.log, share.at, line) then
      add_to_scores(window.totals, {line}, {[line] = -1})
      held_by[#held_by + 1] = window.length
    end
  end
end
if #held_by > 0 then remember(KEYS[3], {share.id}, now, horizon, ttl) end
return held_by
