-- The start of every script: the board's keys and options.
local meta, scores, levels, prefixes, data, events = unpack(KEYS, 1, 6)
local options = ARGV[1]

local stored = redis.call('HGET', meta, 'options')
if stored and stored ~= options then
  return redis.error_reply('BOARD it was made with (' .. stored .. '), not (' .. options .. ')')
end

local order, ties, cap = string.match(options, 'order=(%S+) ties=(%S+) cap=(%S+)')
local high = order == 'high'

-- Redis sorts equal scores by their text. So to break ties in another way, a board stores
-- each member behind a prefix that sorts as wanted. Prefix and member make an "element".
local PREFIX_WIDTH = ties == 'member' and 0 or 16

-- A member's score and prefix. The score is false if the member is absent.
local function find(member)
  local prefix = PREFIX_WIDTH == 0 and '' or redis.call('HGET', prefixes, member)
  return prefix and redis.call('ZSCORE', scores, prefix .. member), prefix
end
