#!lua
-- For each write, KEYS: its table's values and order; ARGV: row key, action, version, value.
-- A stored value begins with its version in 16 digits. An action is 'set' or 'delete', with '!' if required.
local applies = {}
for write = 0, #KEYS / 2 - 1 do
  local key, action, version = unpack(ARGV, 4 * write + 1, 4 * write + 3)
  local stored = tonumber(version) > 0 and redis.call('HGET', KEYS[2 * write + 1], key)
  applies[write] = not stored or tonumber(string.sub(stored, 1, #version)) < tonumber(version)
  if not applies[write] and string.sub(action, -1) == '!' then return 0 end
end

for write = 0, #KEYS / 2 - 1 do
  local values, order = KEYS[2 * write + 1], KEYS[2 * write + 2]
  local key, action, version, value = unpack(ARGV, 4 * write + 1, 4 * write + 4)
  if applies[write] and string.sub(action, 1, 3) == 'set' then
    if redis.call('HSET', values, key, version .. value) == 1 then redis.call('ZADD', order, 0, key) end
  elseif applies[write] then
    redis.call('HDEL', values, key)
    redis.call('ZREM', order, key)
  end
end
return 1
