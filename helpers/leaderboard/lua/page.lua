return slice(tonumber(ARGV[3]), tonumber(ARGV[4]))
