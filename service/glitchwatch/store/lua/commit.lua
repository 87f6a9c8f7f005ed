#!lua
-- KEYS: the session's parts, its claim, its two logs, then those of the catalog's writes.
-- ARGV: expected token, new token, bytes of tokens to remember, lifetime in ms, parts to set, parts to drop, appends;
-- then name and value of each part to set, the name of each to drop, and key, end, chunk and oldest end to keep
-- of each append; then those of the catalog's writes.
-- catalog.lua
local parts, claim, own_keys = KEYS[1], KEYS[2], 4
local expected, token = ARGV[1], ARGV[2]

local tokens = redis.call('HGET', parts, '') or ''
if string.find(tokens, token, 1, true) then return 1 end
if string.sub(tokens, 1, #token) ~= expected then return 0 end
local claimant = redis.call('GET', claim)
if claimant and claimant ~= token then return 0 end

-- unpack() fails near 10,000 items.
local function call_in_slices(command, first, last)
  for from = first, last, 1000 do
    redis.call(command, parts, unpack(ARGV, from, math.min(from + 999, last)))
  end
end

if expected == '' then redis.call('DEL', unpack(KEYS, 1, own_keys)) elseif claimant then redis.call('DEL', claim) end
local first_drop = 8 + 2 * tonumber(ARGV[5])
local first_append = first_drop + tonumber(ARGV[6])
local first_write = first_append + 4 * tonumber(ARGV[7])
redis.call('HSET', parts, '', string.sub(token .. tokens, 1, tonumber(ARGV[3])))
call_in_slices('HSET', 8, first_drop - 1)
call_in_slices('HDEL', first_drop, first_append - 1)
for at = first_append, first_write - 1, 4 do
  redis.call('XADD', ARGV[at], 'MINID', ARGV[at + 3], ARGV[at + 1] .. '-0', 'chunk', ARGV[at + 2])
end
for _, key in ipairs({parts, KEYS[3], KEYS[4]}) do redis.call('PEXPIRE', key, ARGV[4]) end
write_catalog(own_keys, first_write - 1)
return 1
