#!lua
-- Judges a share by its user's earlier ones, and adds it to them.
-- KEYS:  a list of the user's shares, each "<id>:<article>:<second>:<verdict>", latest first.
-- ARGV:  the share's id, article and second; pace, per and repeats; the length to keep.
-- Reply: "ok", "too fast" or "repeat".

local DAY = 86400
local id, article, at = ARGV[1], ARGV[2], tonumber(ARGV[3])
local pace, per, repeats = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])

local recent, same = 0, 0
for _, entry in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
  local its_id, its_article, its_at, its_verdict = string.match(entry, '^(.-):(.-):(.-):(.*)$')
  if its_id == id then return its_verdict end
  -- Either side of this share, or sending them newest first would get them all through.
  local apart = math.abs(at - tonumber(its_at))
  if apart < per then recent = recent + 1 end
  if apart < DAY and its_article == article then same = same + 1 end
end

local verdict = 'ok'
if recent >= pace then
  verdict = 'too fast'
elseif same >= repeats then
  verdict = 'repeat'
end
redis.call('LPUSH', KEYS[1], table.concat({id, article, ARGV[3], verdict}, ':'))
redis.call('LTRIM', KEYS[1], 0, tonumber(ARGV[7]) - 1)
redis.call('EXPIRE', KEYS[1], DAY)
return verdict
