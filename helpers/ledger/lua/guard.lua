-- Go on only if the board is where the caller saw it. A slow or repeated call stops here.
if bookmark ~= ARGV[3] then
  return 0
end
