-- KEYS: the counts, the highest count ever dropped.  ARGV: the last index wanted.
return {
  redis.call('ZRANGE', KEYS[1], 0, ARGV[1], 'REV', 'WITHSCORES'),
  redis.call('GET', KEYS[2]) or '0',
}
