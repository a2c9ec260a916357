#!lua
-- Adds visitors to a page's sketch and the site's, and renews their TTLs in the same step.
-- KEYS: the record of options, the page's sketch, the site's, the manifest.
-- ARGV: the options, seconds to keep the sketches (0: for ever), then visitors.  Reply: none.
-- From the preludes: claim_days, check_key, record_key.
local CHUNK = 1000 -- unpack fails at about 8,000 values

local sketches, manifest, keep = {KEYS[2], KEYS[3]}, KEYS[4], ARGV[2]
claim_days(KEYS[1], ARGV[1], tonumber(keep), KEYS[3])

for _, sketch in ipairs(sketches) do check_key(manifest, sketch) end
for _, sketch in ipairs(sketches) do
  for first = 3, #ARGV, CHUNK do
    redis.call('PFADD', sketch, unpack(ARGV, first, math.min(first + CHUNK - 1, #ARGV)))
  end
  if keep == '0' then
    redis.call('PERSIST', sketch)
  else
    redis.call('EXPIRE', sketch, keep)
  end
  record_key(manifest, sketch)
end
