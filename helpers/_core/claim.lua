-- Compares an object's options with its name's record. No flags, so that a full server and a
-- replica refuse only a record that has to be made.
-- KEYS: the record.  ARGV: the options, and 'claim' or 'check'.  Reply: 1 if there is a record.
-- From options.lua: claim_options, other_options.
local compare = ARGV[2] == 'claim' and claim_options or other_options
return compare(KEYS[1], ARGV[1]) or redis.call('EXISTS', KEYS[1])
