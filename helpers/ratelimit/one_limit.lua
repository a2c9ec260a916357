-- KEYS: the identity's state.  ARGV: limit, per, then the call (see read_call).
local cost, spend = read_call(3)
local _, decide = next(algorithms) -- this script holds only one
local remaining, retry, reset = decide(KEYS[1], ARGV[1] + 0, ARGV[2] + 0, cost, spend)

-- A refusal changes no count, but it does mend a key that has lost its TTL.
if spend and retry ~= 0 then redis.call('PEXPIRE', KEYS[1], ttl_ms(reset), 'NX') end
return {remaining, retry, reset}
