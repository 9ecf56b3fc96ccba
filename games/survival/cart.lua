-- A cart for two. The first aboard drives.
define.item("cart")

---@type Position[]
local SEATS = { { x = 0, y = 0.5, z = -0.35 }, { x = 0, y = 0.5, z = 0.45 } }

define.entity(
  "cart",
  { physics = "walking", color = "#9a6a38", width = 1.6, height = 0.6, speed = 10, persistent = true }
)

define.action("place_cart", {}, function(player)
  local hit = world.aim(6)
  if not hit or not hit.beside then
    return false, "aim at the ground near you"
  end
  items.burn(player, "cart")
  entity.spawn("cart", { x = hit.beside.x + 0.5, y = hit.beside.y, z = hit.beside.z + 0.5 })
end)

---Seats them anew, so that whoever is first drives.
---@param cart Entity
---@param riders Entity[]
local function seat(cart, riders)
  for place, rider in ipairs(riders) do
    entity.attach(rider, cart, SEATS[place], place == 1)
  end
end

on("use", function(player, hit)
  local riding = entity.info(player).vehicle
  local cart = hit and hit.entity and entity.info(hit.entity)
  if riding then
    entity.detach(player)
    seat(riding, entity.info(riding).riders)
  elseif cart and cart.type == "cart" then
    if #cart.riders == #SEATS then
      return false, "that cart is full"
    end
    table.insert(cart.riders, player)
    seat(hit.entity, cart.riders)
  end
end)
