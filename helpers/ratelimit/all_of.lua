-- Several limits, of which all are charged or none. It is joined after the four algorithms' files.
--
-- KEYS: one for each limit.  ARGV: 'all', each limit's algorithm, limit and per, then the call,
--   which prelude.lua describes.
-- Reply: {remaining, retry, reset, more}. Times are in microseconds.
-- From prelude.lua: NEVER, read_call, ttl_ms.
-- From the files of those names: fixed_window, sliding_log, sliding_counter, token_bucket.

local algorithms = {
  fixed = fixed_window, log = sliding_log, counter = sliding_counter, bucket = token_bucket,
}
local cost, spend = read_call(3 * #KEYS + 2)

local function decide_all(spend_now)
  local least_remaining, longest_retry, longest_reset, more_of_least = math.huge, 0, 0, 0
  local never = false
  for i, key in ipairs(KEYS) do
    local decide = algorithms[ARGV[3 * i - 1]]
    local limit, per = ARGV[3 * i] + 0, ARGV[3 * i + 1] + 0
    local remaining, retry, reset, more = decide(key, limit, per, cost, spend_now)
    if remaining < least_remaining or (remaining == least_remaining and more > more_of_least) then
      least_remaining, more_of_least = remaining, more
    end
    longest_retry = math.max(longest_retry, retry)
    longest_reset = math.max(longest_reset, reset)
    never = never or retry == NEVER
  end
  return least_remaining, never and NEVER or longest_retry, longest_reset, more_of_least
end

-- Ask every limit before charging any.
local remaining, retry, reset, more = decide_all(false)
if spend and retry == 0 then
  remaining, retry, reset, more = decide_all(true)
elseif spend then
  for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, ttl_ms(reset), 'NX') end
end
return {remaining, retry, reset, more}
