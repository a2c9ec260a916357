#!lua flags=no-writes
-- The bookmark and some scores, at one instant. It is joined after the leaderboard's prelude.lua
-- and the ledger's.
--
-- KEYS: the board's six.  ARGV: options, then members.  Reply: the bookmark, then each score or ''.
-- From the preludes: bookmark, find.
local reply = {bookmark}
for i = 2, #ARGV do
  reply[i] = find(ARGV[i]) or ''
end
return reply
