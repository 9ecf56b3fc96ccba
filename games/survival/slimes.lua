-- Slimes come near players, find their way to them, and bite.
local health = require("health")

local VISIT_SECONDS = 30
local SIGHT = 16

define.item("slime")

define.entity("slime", {
  physics = "walking",
  color = "#58c777",
  width = 0.9,
  height = 0.9,
  speed = 2.5,
  fields = { health = { max = 6, initial = 6 } },
  think_every = 2,
  think = function(self)
    local prey = entity.nearby(assert(entity.position(self)), SIGHT, "avatar")[1]
    if prey then
      entity.go_to(self, assert(entity.position(prey)))
    else
      entity.move(self, { x = math.random() * 2 - 1, y = 0, z = math.random() * 2 - 1 })
    end
  end,
  contact = function(_, player)
    if player then
      health.hurt(player, 2)
    end
  end,
})

---@param player Entity
local function attract(player)
  local feet = assert(entity.position(player))
  if #entity.nearby(feet, 48, "slime") >= 2 then
    return
  end
  local angle = math.random() * 2 * math.pi
  local sky = { x = feet.x + 20 * math.cos(angle), y = feet.y + 12, z = feet.z + 20 * math.sin(angle) }
  local ground = world.cast(sky, { x = 0, y = -1, z = 0 }, 24)
  if ground and ground.distance > 2 and ground.voxel and not claims.at(ground.at) then
    entity.despawn(entity.spawn("slime", ground.at), 300)
  end
end

-- Each player has a timer of its own, so the work is spread out, and runs on its account.
define.timer("visit", function(player)
  store.set("visit:" .. player, nil)
  if entity.position(player) then
    health.heal(player)
    attract(player)
    store.set("visit:" .. player, timer.start("visit", VISIT_SECONDS, player))
  end
end)

on("join", function(player)
  if not store.get("visit:" .. player) then
    store.set("visit:" .. player, timer.start("visit", VISIT_SECONDS * (1 + math.random()), player))
  end
end)

local slimes = {}

---@param player Entity
---@param slime Entity
---@param amount integer
function slimes.strike(player, slime, amount)
  if health.hurt(slime, amount) then
    entity.despawn(slime)
    items.deliver(player, "slime")
  else
    entity.push(slime, { x = 0, y = 5, z = 0 })
  end
end

on("use", function(player, hit)
  if hit and hit.entity and hit.distance < 4 and entity.info(hit.entity).type == "slime" then
    slimes.strike(player, hit.entity, 2)
  end
end)

return slimes
