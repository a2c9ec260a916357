#!lua flags=no-writes
-- Reads the busiest paths.
-- KEYS: the counts, the highest count ever dropped.  ARGV: the last index wanted.
-- Reply: {{path, count, path, count, ...}, the highest count ever dropped}.
return {
  redis.call('ZRANGE', KEYS[1], 0, ARGV[1], 'REV', 'WITHSCORES'),
  redis.call('GET', KEYS[2]) or '0',
}
