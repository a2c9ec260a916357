-- Is joined before the leaderboard's replace.lua, which goes on only if the draft is complete.
--
-- KEYS, ARGV and reply: as for replace.lua, and ARGV[5] is the bookmark that the draft must have.
-- From the ledger's prelude.lua: bookmark.
if bookmark ~= ARGV[5] then return 0 end
