-- Applies the writes that follow the given numbers of KEYS and ARGV. It is put in place of a script's `-- catalog.lua`.
-- For each write, KEYS: its table's values and order; ARGV: row key, action, version, value.
-- A stored value begins with its version in 16 digits. An action is 'set' or 'delete', with '!' if required.
local function write_catalog(keys_before, arguments_before)
  local applies, last = {}, (#KEYS - keys_before) / 2 - 1
  local function fields(write)
    local key, argument = keys_before + 2 * write, arguments_before + 4 * write
    return KEYS[key + 1], KEYS[key + 2], unpack(ARGV, argument + 1, argument + 4)
  end

  for write = 0, last do
    local values, _, key, action, version = fields(write)
    local stored = tonumber(version) > 0 and redis.call('HGET', values, key)
    applies[write] = not stored or tonumber(string.sub(stored, 1, #version)) < tonumber(version)
    if not applies[write] and string.sub(action, -1) == '!' then return 0 end
  end

  for write = 0, last do
    local values, order, key, action, version, value = fields(write)
    if applies[write] and string.sub(action, 1, 3) == 'set' then
      if redis.call('HSET', values, key, version .. value) == 1 then redis.call('ZADD', order, 0, key) end
    elseif applies[write] then
      redis.call('HDEL', values, key)
      redis.call('ZREM', order, key)
    end
  end
  return 1
end
