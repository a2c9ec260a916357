-- KEYS: one for each limit.  ARGV: algorithm, limit and per for each, then the call.
local cost, spend = read_call(3 * #KEYS + 1)

local function decide_all(spend_now)
  local least_remaining, longest_retry, longest_reset, never = math.huge, 0, 0, false
  for i, key in ipairs(KEYS) do
    local decide = algorithms[ARGV[3 * i - 2]]
    local limit, per = tonumber(ARGV[3 * i - 1]), tonumber(ARGV[3 * i])
    local remaining, retry, reset = decide(key, limit, per, cost, spend_now)
    least_remaining = math.min(least_remaining, remaining)
    longest_retry = math.max(longest_retry, retry)
    longest_reset = math.max(longest_reset, reset)
    never = never or retry == NEVER
  end
  return least_remaining, never and NEVER or longest_retry, longest_reset
end

-- Ask every limit before charging any.
local remaining, retry, reset = decide_all(false)
if spend and retry == 0 then
  remaining, retry, reset = decide_all(true)
elseif spend then
  for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, ttl_ms(reset), 'NX') end
end
return {remaining, retry, reset}
