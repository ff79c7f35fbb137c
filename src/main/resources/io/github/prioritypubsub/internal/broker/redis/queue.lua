-- The operations on one queue. KEYS are its keys; ARGV is the operation, the consumer group, then the operation's own.
-- Redis does not undo a script that fails, so every move writes the copy before it removes the original.

local stream, delayed, retries, dead, meta = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local forge = dead ~= nil
local group = ARGV[2]

local OWN = 'priority-pubsub-'
-- The consumer that holds released entries, which so keep their id and count. Its leases never lapse.
local PARKED = OWN .. 'retries'
local PAGE = 500
local SMALL_PAGE = 10
local SMALL_ENTRY = 2048
local NEVER = 3600000
local EARLIEST_ID_TIME = 1e12
-- What a field costs the daemon beside its bytes, so that an entry of very many small ones counts as large.
local FIELD_OVERHEAD = 32
-- Redis serves nobody else while a script runs, and holds a copy of all that the script has read.
local MOST_PROMOTED_BYTES = 4194304

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
-- Forge scores its delayed envelopes in seconds.
local millis_per_score = forge and 1000 or 1

local position = 2
local function argument()
  position = position + 1
  return ARGV[position]
end

local function by_name(flat)
  local named = {}
  for i = 1, #flat, 2 do named[flat[i]] = flat[i + 1] end
  return named
end

local function exists()
  return redis.call('EXISTS', stream) == 1
end

-- Returns our group's state, if it exists, and how many other groups read the stream.
local function groups()
  local ours, others = nil, 0
  for _, flat in ipairs(exists() and redis.call('XINFO', 'GROUPS', stream) or {}) do
    local state = by_name(flat)
    if state.name == group then ours = state else others = others + 1 end
  end
  return ours, others
end

-- Like groups, but creates ours, at the start of the backlog. A server without persistence forgets it at each restart.
local function join()
  local ours, others = groups()
  if ours then return ours, others end
  redis.call('XGROUP', 'CREATE', stream, group, '0', 'MKSTREAM')
  return groups()
end

-- Other groups may not have read an entry yet, and Forge keeps its history.
local function deletes(others)
  return others == 0 and not forge
end

local function finish(ids, others)
  if #ids == 0 then return end
  redis.call('XACK', stream, group, unpack(ids))
  if deletes(others) then redis.call('XDEL', stream, unpack(ids)) end
end

-- Returns how many entries were never delivered, and how many are pending.
local function backlog()
  local ours, others = groups()
  if not ours then return redis.call('XLEN', stream), 0 end
  local length = redis.call('XLEN', stream)
  -- The lag is missing before Redis 7 and after a deletion, and counts trimmed entries.
  if ours.lag and not deletes(others) then return math.min(ours.lag, length), ours.pending end
  local last = ours['last-delivered-id']
  if deletes(others) then
    if #redis.call('XRANGE', stream, '(' .. last, '+', 'COUNT', 1) == 0 then return 0, ours.pending end
    return math.max(1, length - ours.pending), ours.pending
  end
  local count = 0
  repeat
    local page = redis.call('XRANGE', stream, '(' .. last, '+', 'COUNT', PAGE)
    count = count + #page
    last = page[#page] and page[#page][1]
  until #page < PAGE
  return count, ours.pending
end

local function has_room(max_length, count)
  if max_length == 0 then return true end
  local new, pending = backlog()
  return new + pending + redis.call('ZCARD', delayed) + count <= max_length
end

local function forge_fields(envelope)
  return {'data', envelope, 'timestamp', clock[1]}
end

local function promote_due()
  local bytes = 0
  for _ = 1, PAGE do
    local member = redis.call('ZRANGEBYSCORE', delayed, '-inf', now / millis_per_score, 'LIMIT', 0, 1)[1]
    if not member then return end
    local fields = forge and forge_fields(member) or cmsgpack.unpack(member)
    local added = redis.pcall('XADD', stream, '*', unpack(fields))
    if type(added) == 'table' then
      -- Out of memory, only receiving can make room.
      if string.find(added.err, 'OOM') then return end
      error(added)
    end
    redis.call('ZREM', delayed, member)
    bytes = bytes + #member
    if bytes > MOST_PROMOTED_BYTES then return end
  end
end

-- Parked entries are found through the set of retries alone. If that was evicted or deleted, they become due now.
local function relist_parked()
  local after = '-'
  repeat
    local page = redis.call('XPENDING', stream, group, after, '+', PAGE, PARKED)
    for _, entry in ipairs(page) do
      redis.pcall('ZADD', retries, 'NX', now, entry[1])
      after = '(' .. entry[1]
    end
  until #page < PAGE
end

local function size_of(fields)
  local size = #fields / 2 * FIELD_OVERHEAD
  for _, text in ipairs(fields) do size = size + #text end
  return size
end

local function millis_until_first(key, unit)
  local score = tonumber(redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')[2])
  return score and math.min(NEVER, math.ceil(score * unit - now)) or NEVER
end

local function pending(id)
  return redis.call('XPENDING', stream, group, id, id, 1)[1]
end

local function hand_to(consumer, id, deliveries)
  redis.call('XCLAIM', stream, group, consumer, 0, id, 'RETRYCOUNT', deliveries, 'JUSTID')
end

-- Reads a consumer and its leases from the arguments, and calls settle on each that it still holds: XCLAIM and XACK do
-- not check that. Answers 1 for those, 0 for a lease that passed to another, and if_gone for an entry that is finished.
local function each_lease(extra_arguments, if_gone, settle)
  join()
  local consumer, answers = argument(), {}
  while position < #ARGV do
    local id, deliveries, extra = argument(), tonumber(argument()), {}
    for i = 1, extra_arguments do extra[i] = tonumber(argument()) end
    local entry = pending(id)
    local held = entry and entry[2] == consumer and entry[4] == deliveries
    if held then settle(id, consumer, deliveries, unpack(extra)) end
    answers[#answers + 1] = held and 1 or (entry and 0 or if_gone)
  end
  return answers
end

local operations = {}

-- Chooses a batch of up to `limit` bytes, or of one entry that is larger, and leases it if the daemon has room for it.
-- An entry over `largest` is leased without its fields. Returns:
--   the entries, each as its id, deliveries, size and fields
--   the id after which a new one would come
--   the milliseconds until the next one is due
--   the room that the batch needs, if nothing was leased for lack of it; otherwise 0
--   how many pending entries turned out to be trimmed
--   1 if more may be ready behind this batch; otherwise 0
--   1 if the queue has no message at all, not even a leased or delayed one; otherwise 0
function operations.receive()
  local consumer, max, lease = argument(), tonumber(argument()), tonumber(argument())
  local limit, room, largest = tonumber(argument()), tonumber(argument()), tonumber(argument())
  local ours = join()
  local batch, bytes, full, trimmed, more = {}, 0, false, 0, false

  local function choose(entry, deliveries)
    local size = size_of(entry[2])
    if size > largest then
      batch[#batch + 1] = {entry[1], deliveries + 1, size, {}}
      full = true
    elseif #batch > 0 and bytes + size > limit then
      full = true
    else
      batch[#batch + 1] = {entry[1], deliveries + 1, size, entry[2]}
      bytes = bytes + size
      full = #batch == max or bytes >= limit
    end
  end

  local function choose_again(id, deliveries)
    local entry = redis.call('XRANGE', stream, id, id)[1]
    if entry then return choose(entry, deliveries) end
    redis.call('XACK', stream, group, id)
    redis.call('ZREM', retries, id)
    trimmed = trimmed + 1
  end

  local due = redis.call('ZRANGEBYSCORE', retries, '-inf', now, 'LIMIT', 0, max)
  more = #due == max
  for _, id in ipairs(due) do
    if full then break end
    local entry = pending(id)
    if entry and entry[2] == PARKED then choose_again(id, entry[4]) else redis.call('ZREM', retries, id) end
  end

  -- Asking consumer by consumer costs the same however many entries are parked.
  for _, flat in ipairs(redis.call('XINFO', 'CONSUMERS', stream, group)) do
    local other = by_name(flat)
    if other.pending == 0 then
      if other.name ~= consumer and other.idle > lease and string.sub(other.name, 1, #OWN) == OWN then
        redis.call('XGROUP', 'DELCONSUMER', stream, group, other.name)
      end
    elseif other.name == PARKED then
      if other.pending > redis.call('ZCARD', retries) then relist_parked() end
    elseif not full then
      local lapsed = redis.call('XPENDING', stream, group, 'IDLE', lease, '-', '+', max, other.name)
      more = more or #lapsed == max
      for _, entry in ipairs(lapsed) do
        if not full then choose_again(entry[1], entry[4]) end
      end
    end
  end
  local again = #batch

  promote_due()
  local last = ours['last-delivered-id']
  while not full do
    -- Sizes are not known before reading, so entries are read one at a time unless those so far were small.
    local count = bytes < #batch * SMALL_ENTRY and math.min(#batch, max - #batch, SMALL_PAGE) or 1
    local page = redis.call('XRANGE', stream, '(' .. last, '+', 'COUNT', count)
    for _, entry in ipairs(page) do
      if full then break end
      choose(entry, 0)
      last = entry[1]
    end
    if #page < count then break end
  end
  if bytes > room then return {{}, last, 0, bytes, trimmed, 1, 0} end

  for i = 1, again do
    hand_to(consumer, batch[i][1], batch[i][2])
    redis.call('ZREM', retries, batch[i][1])
  end
  -- With nothing to lease this reads nothing, but still fails on a replica, which would otherwise pass for empty.
  if #batch > again or #batch == 0 then
    redis.call('XREADGROUP', 'GROUP', group, consumer, 'COUNT', math.max(1, #batch - again), 'STREAMS', stream, '>')
  end
  local next_due = math.min(millis_until_first(retries, 1), millis_until_first(delayed, millis_per_score))
  local bare = #batch == 0 and ours.pending == 0 and redis.call('EXISTS', delayed) == 0
  return {batch, last, next_due, 0, trimmed, (full or more) and 1 or 0, bare and 1 or 0}
end

function operations.ack()
  local _, others = groups()
  local held = {}
  local answers = each_lease(0, 1, function(id) held[#held + 1] = id end)
  finish(held, others)
  return answers
end

function operations.renew()
  return each_lease(0, 0, function(id, consumer, deliveries) hand_to(consumer, id, deliveries) end)
end

-- An untried entry gets its delivery back, and is scored by its id so that it keeps its place.
function operations.release()
  return each_lease(2, 0, function(id, consumer, deliveries, delay, tried)
    -- Out of memory, Redis refuses ZADD only to a script that has not written yet.
    hand_to(consumer, id, deliveries)
    local due = now + delay
    if tried == 0 and delay == 0 then
      local millis, sequence = string.match(id, '(%d+)-(%d+)')
      due = math.min(now, millis + sequence / 1000) - 1
    end
    redis.call('ZADD', retries, due, id)
    hand_to(PARKED, id, deliveries - 1 + tried)
  end)
end

-- Returns an entry id for each message, or none at all if they do not fit.
function operations.publish()
  local max_length, count, ids = tonumber(argument()), tonumber(argument()), {}
  if not has_room(max_length, count) then return ids end
  for i = 1, count do
    local delay, fields = tonumber(argument()), {}
    for field = 1, tonumber(argument()) do fields[field] = argument() end
    if delay > 0 then
      redis.call('ZADD', delayed, (now + delay) / millis_per_score, forge and fields[2] or cmsgpack.pack(fields))
      ids[i] = ''
    else
      ids[i] = redis.call('XADD', stream, '*', unpack(fields))
    end
  end
  return ids
end

-- Returns 1 if the letter moved, 0 if someone else has moved it, and -1 if the queue is full.
function operations.redrive()
  local max_length, letter, envelope = tonumber(argument()), argument(), argument()
  if not redis.call('LPOS', dead, letter) then return 0 end
  if not has_room(max_length, 1) then return -1 end
  redis.call('XADD', stream, '*', unpack(forge_fields(envelope)))
  return redis.call('LREM', dead, 1, letter)
end

function operations.join()
  join()
  return 1
end

function operations.create()
  if exists() then return 0 end
  join()
  if forge then
    redis.call('SET', meta, cjson.encode({name = argument(), durable = true, created_at = tonumber(clock[1])}), 'NX')
  end
  return 1
end

function operations.delete()
  groups() -- Fails on a key that is not a stream, which is then not ours to delete.
  return redis.call('UNLINK', unpack(KEYS))
end

-- Removes a page of waiting messages, and returns how many.
function operations.purge()
  local _, others = join()
  local purged = redis.call('ZCARD', delayed)
  redis.call('UNLINK', delayed)
  local parked = redis.call('ZPOPMIN', retries, PAGE)
  local ids = {}
  for i = 1, #parked, 2 do ids[#ids + 1] = parked[i] end
  local read = redis.call('XREADGROUP', 'GROUP', group, PARKED, 'COUNT', PAGE, 'STREAMS', stream, '>')
  for _, entry in ipairs(read and read[1][2] or {}) do ids[#ids + 1] = entry[1] end
  finish(ids, others)
  return purged + #ids
end

-- Returns the ready, leased, delayed and dead counts.
function operations.stats()
  local new, held = backlog()
  local parked = redis.call('ZCARD', retries)
  local waiting = parked + redis.call('ZCARD', delayed)
  local due = redis.call('ZCOUNT', retries, '-inf', now) + redis.call('ZCOUNT', delayed, '-inf', now / millis_per_score)
  return {new + due, math.max(0, held - parked), waiting - due, forge and redis.call('LLEN', dead) or 0}
end

-- Returns how many milliseconds the oldest ready message has waited, or -1 without one or if that is not known.
function operations.longest_wait()
  local ours = groups()
  local first = redis.call('XRANGE', stream, ours and '(' .. ours['last-delivered-id'] or '-', '+', 'COUNT', 1)[1]
  local since = first and tonumber(string.match(first[1], '^%d+')) or math.huge
  -- A publisher may number its entries itself. An entry released untried has waited longer than its score tells.
  if since < EARLIEST_ID_TIME or redis.call('ZCOUNT', retries, '-inf', now) > 0 then return {-1} end
  local due = redis.call('ZRANGE', delayed, 0, 0, 'WITHSCORES')[2]
  if due then since = math.min(since, due * millis_per_score) end
  return {since <= now and math.floor(now - since) or -1}
end

-- Returns the commands that a receive or its end needs and the user may not run. Redis tells from version 7.
local function denied_commands(others)
  local needed = {
    {'XINFO', 'CONSUMERS', stream, group}, {'XGROUP', 'DELCONSUMER', stream, group, PARKED},
    {'XREADGROUP', 'GROUP', group, PARKED, 'STREAMS', stream, '>'}, {'XREAD', 'STREAMS', stream, '0'},
    {'XPENDING', stream, group}, {'XCLAIM', stream, group, PARKED, '0', '0'}, {'XACK', stream, group, '0'},
    {'ZADD', retries, '0', '0'}, {'ZREM', retries, '0'}, {'ZCARD', retries}, {'ZRANGE', retries, '0', '0'},
    {'ZRANGEBYSCORE', retries, '0', '0'}}
  if deletes(others) then needed[#needed + 1] = {'XDEL', stream, '0'} end
  local denied = {}
  for _, command in ipairs(redis.acl_check_cmd and needed or {}) do
    if not redis.acl_check_cmd(unpack(command)) then denied[#denied + 1] = command[1] end
  end
  return denied
end

-- Returns how many other groups read the stream, or -1 if there is none; 1 if its key expires; and the denied commands.
function operations.inspect()
  local _, others = groups()
  local expiry = redis.pcall('PTTL', stream)
  return {exists() and others or -1, type(expiry) == 'number' and expiry >= 0 and 1 or 0, denied_commands(others)}
end

-- Returns 0 if the user may not add an entry. Redis tells from version 7.
function operations.writable()
  return (not redis.acl_check_cmd or redis.acl_check_cmd('XADD', stream, '*', 'field', 'value')) and 1 or 0
end

return operations[ARGV[1]]()
