-- Wounds, healing, and waking up at home.
local FULL = 20

define.player({ health = { max = FULL, initial = FULL, scope = "owner" } })

local health = {}

---Whatever has a field `health` can be hurt.
---@param victim Entity
---@param amount integer
---@return boolean died
function health.hurt(victim, amount)
  local info = assert(entity.info(victim))
  local left = entity.get(victim, "health") - amount
  entity.set(victim, "health", left)
  message.emit("hurt", { amount = amount }, { at = info.position, radius = 32, reliable = false })
  if left <= 0 and info.type == "avatar" then
    entity.set(victim, "health", FULL)
    entity.teleport(victim, store.get("home:" .. victim))
    message.broadcast(info.name .. " has fainted, and wakes up at home.")
  end
  return left <= 0
end

on("join", function(player)
  if not store.get("home:" .. player) then
    store.set("home:" .. player, entity.position(player))
  end
end)

define.command("home", {}, function(player)
  store.set("home:" .. player, entity.position(player))
  message.tell(player, "You will wake up here.")
end)

---Call it now and then.
---@param player Entity
function health.heal(player)
  entity.set(player, "health", entity.get(player, "health") + 4)
end

return health
