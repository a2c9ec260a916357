#!lua flags=allow-oom
-- Acknowledges entries and deletes them, so that the stream holds only work to do.
-- KEYS:  the stream, its identity.
-- ARGV:  the group, the identity of the stream that the entries came from, their ids.
-- Reply: nil.

if redis.call('GET', KEYS[2]) ~= ARGV[2] then return end
-- Only what was pending: a stream that was made again may have new entries with these ids.
for i = 3, #ARGV do
  if redis.call('XACK', KEYS[1], ARGV[1], ARGV[i]) == 1 then
    redis.call('XDEL', KEYS[1], ARGV[i])
  end
end
