-- A bow, whose arrows fly, fall and hurt.
local health = require("health")
local slimes = require("slimes")

local SPEED = 40
local EYE_HEIGHT = 1.5

define.item("bow")
define.item("arrow")

define.entity("arrow", {
  physics = "projectile",
  color = "#f2e6c4",
  width = 0.15,
  height = 0.15,
  gravity = 0.4,
  contact = function(self, other)
    local archer = assert(game.actor())
    local target = other and entity.info(other)
    entity.despawn(self, target and 0 or 5)
    if other and target and target.type == "slime" then
      slimes.strike(archer, other, 6)
    elseif other and target and target.type == "avatar" and claims.allow(target.position) then
      health.hurt(other, 5)
    end
  end,
})

define.action("shoot", {}, function(player)
  if items.count(player, "bow") == 0 then
    return false, "you have no bow: /craft bow"
  end
  items.burn(player, "arrow")
  local _, aim = world.aim(0)
  local from = assert(entity.position(player))
  from.y = from.y + EYE_HEIGHT
  entity.launch("arrow", from, { x = aim.x * SPEED, y = aim.y * SPEED, z = aim.z * SPEED })
end)
