#!lua flags=no-writes
-- A page of the board.
--
-- KEYS: the board's first four.  ARGV: options, ranks, how many to skip, size.
-- Reply: {the first entry's position, its rank, {element, score, ...}}.
-- From prelude.lua: slice.
return slice(tonumber(ARGV[3]), tonumber(ARGV[4]))
