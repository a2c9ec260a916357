-- Moves this board (the first six keys) onto another (the last six).
if not stored then
  -- Or a call that was sent twice would swap in nothing the second time.
  return redis.error_reply('BOARD it was never written to, has moved already, or is on another server')
end
for i = 1, 6 do
  local from, to = KEYS[i], KEYS[i + 6]
  redis.call('UNLINK', to) -- frees a big key in the background, which RENAME would not
  if redis.call('EXISTS', from) == 1 then
    redis.call('RENAME', from, to)
    if from ~= events then
      redis.call('PERSIST', to)
    end
  end
end
meta, scores, levels, prefixes, data = unpack(KEYS, 7, 11)
expire_in(tonumber(ARGV[2]))
return 1
