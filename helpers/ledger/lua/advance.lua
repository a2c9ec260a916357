-- ARGV[4] is the new bookmark, and pairs of member and total follow it.
for i = 5, #ARGV, 2 do
  remove(ARGV[i])
  put(ARGV[i], ARGV[i + 1], '')
end
redis.call('HSET', meta, 'options', options, 'ledger', ARGV[4])
expire_in(tonumber(ARGV[2]))
return 1
