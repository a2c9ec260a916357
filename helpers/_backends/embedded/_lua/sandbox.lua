-- Builds the world that a script sees: Redis's globals, all read-only, and nothing of the host.
-- Takes Python's `explain` (a Python exception's meaning) and `breathe` (lets Ctrl+C in).
-- Returns the functions that _runtime.py and the libraries call.
local explain, breathe = ...
local getinfo, traps = debug.getinfo, debug.sethook
local create, resume, wrap = coroutine.create, coroutine.resume, coroutine.wrap
local HERE, READ_ONLY = getinfo(1, 'S').source, 'Attempt to modify a readonly table'
local host, as_function = {null = newproxy()}, python.as_function

-- Stock Lua has no read-only tables, so a script gets an empty front with the real one behind.
local behind = setmetatable({}, {__mode = 'k'})
local function refuse() error(READ_ONLY, 2) end
function host.read_only(t)
  local front = setmetatable({}, {__index = t, __newindex = refuse, __metatable = false})
  behind[front] = t
  return front
end

local function strict(t)
  return setmetatable(t, {__index = function(_, name)
    error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'", 2)
  end})
end

-- The libraries are Python, whose errors arrive as objects. One that is not the script's own
-- business, such as Ctrl+C, cannot be caught.
local function is_python(problem) return type(problem) == 'userdata' and problem ~= host.null end
local function as_lua(problem)
  if not is_python(problem) then return problem end
  return explain(problem) or error(problem)
end
local function as_lua_results(ok, ...)
  if ok then return ok, ... end
  return ok, as_lua((...))
end
local function as_text_results(ok, ...)
  if ok then return ok, ... end
  local problem = as_lua((...))
  return ok, type(problem) == 'table' and type(problem.err) == 'string' and problem.err or problem
end

local function interruptible(body)
  if type(body) ~= 'function' then return body end
  return function(...) traps(function() breathe() end, '', 1e6) return body(...) end
end

local globals = strict({})
local env = host.read_only(globals)
for name in ([[_VERSION assert collectgarbage error gcinfo getmetatable ipairs next rawequal rawget
    select setmetatable tonumber tostring type unpack]]):gmatch('%S+') do
  globals[name] = _G[name]
end
for _, name in ipairs({'coroutine', 'math', 'string', 'table'}) do
  globals[name] = host.read_only(_G[name])
end
getmetatable('').__index, getmetatable('').__metatable = globals.string, false
globals._G, host.globals = env, globals

-- A library's functions are C functions. One in Lua would lose the line of `return bit.bor()`.
function host.library(members)
  for name, member in next, members do
    if is_python(member) then members[name] = as_function(member) end
  end
  return host.read_only(members)
end
function host.set_dice(random, seed)
  math.random, math.randomseed = as_function(random), as_function(seed)
end

function globals.pcall(...) return as_text_results(pcall(...)) end
function globals.xpcall(body, handler)
  return as_lua_results(xpcall(body, function(problem)
    if is_python(problem) and not explain(problem) then return problem end
    return handler(as_lua(problem))
  end))
end
function coroutine.resume(...) return as_lua_results(resume(...)) end
function coroutine.create(body) return create(interruptible(body)) end
function coroutine.wrap(body) return wrap(interruptible(body)) end
function globals.rawset(t, key, value)
  if behind[t] then error(READ_ONLY, 0) end
  return rawset(t, key, value)
end
function globals.pairs(...)
  local t = ...
  if type(t) ~= 'table' then
    local got = select('#', ...) == 0 and 'no value' or type(t)
    error("bad argument #1 to 'pairs' (table expected, got " .. got .. ')', 2)
  end
  local real = behind[t]
  if real then return function(_, key) return next(real, key) end, t, nil end
  return next, t, nil
end

function host.compile(source, name, scope)
  -- Redis reads every chunk as text, where this byte would begin compiled code.
  if type(source) == 'string' and source:byte() == 27 then source = ' ' .. source end
  local chunk, problem = loadstring(source, name)
  if chunk then return setfenv(chunk, scope or env) end
  return nil, problem
end
function globals.loadstring(source, name) return host.compile(source, name) end
function globals.load(reader, name)
  local pieces = {}
  for piece in reader do
    if piece == '' then break end
    pieces[#pieces + 1] = piece
  end
  return host.compile(table.concat(pieces), name or '=(load)')
end

-- While a library of functions loads, its only global is `redis`. Afterwards it has them all.
function host.compile_library(source, redis)
  strict(behind[redis])
  local names = strict({redis = redis})
  local chunk, problem = host.compile(source, '@user_function', host.read_only(names))
  return chunk or problem, function()
    names.redis = nil
    setmetatable(names, {__index = globals})
  end
end

local function locate(problem)
  if is_python(problem) then problem = explain(problem) or problem end
  local level, frame = 1
  repeat
    level = level + 1
    frame = getinfo(level, 'Sl')
  until not frame or frame.currentline > 0 and frame.source ~= HERE
  return {problem, frame and frame.source .. ':' .. frame.currentline}
end

-- Returns true and the result, or false, the error and where it was raised.
function host.run(body, keys, argv, as_globals)
  globals.KEYS, globals.ARGV = as_globals and keys or nil, as_globals and argv or nil
  local ok, result = xpcall(as_globals and body or function() return body(keys, argv) end, locate)
  if ok then return true, result, nil end
  if type(result) ~= 'table' then return false, 'ERR ' .. tostring(result), nil end
  local problem = result[1]
  if is_python(problem) then error(problem) end
  problem = type(problem) == 'table' and (problem.err or 'ERR unknown error')
    or 'ERR ' .. tostring(problem)
  return false, tostring(problem), result[2]
end

-- For a Python function that a script has called: the place of the call, and the name it used.
function host.caller()
  local called, from = getinfo(2, 'n'), getinfo(3, 'Sl')
  local known = from and from.currentline > 0 and from.source ~= HERE
  return known and from.short_src .. ':' .. from.currentline .. ': ' or '', called and called.name
end

-- redis.call and redis.pcall. Python would be handed 0 for -0, which Redis sends as "-0".
function host.offer_redis(members, send)
  local function try(...)
    local words, count = {...}, select('#', ...)
    for i = 2, count do
      if words[i] == 0 and 1 / words[i] < 0 then
        words[i] = '-0'
        return try(unpack(words, 1, count))
      end
    end
    return send(...)
  end
  globals.redis = host.library(members)
  members.pcall = try
  function members.call(...)
    local reply = try(...)
    if type(reply) == 'table' and reply.err then error(reply) end
    return reply
  end
end

-- What kind of reply a table stands for, and its content. An array's content is its length.
local FIELDS = {
  {'err', 'string'}, {'ok', 'string'}, {'double', 'number'}, {'big_number', 'string'},
  {'verbatim_string', 'table'}, {'map', 'table'}, {'set', 'table'},
}
function host.shape(t)
  for i = 1, #FIELDS do
    local value = rawget(t, FIELDS[i][1])
    if type(value) == FIELDS[i][2] then return FIELDS[i][1], value end
  end
  local length = 0
  while rawget(t, length + 1) ~= nil do length = length + 1 end
  return 'array', length
end

traps(function() breathe() end, '', 1e6)
for name in next, {os = 1, io = 1, python = 1, package = 1, require = 1, module = 1, dofile = 1,
    loadfile = 1} do
  _G[name] = nil
end
return host
