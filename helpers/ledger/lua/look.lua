-- The bookmark, and at that same instant the scores of the members in ARGV[2] onwards.
local reply = {bookmark}
for i = 2, #ARGV do
  reply[i] = find(ARGV[i]) or ''
end
return reply
