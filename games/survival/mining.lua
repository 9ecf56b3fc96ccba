-- What the ground gives, and which tool it takes.
define.item("coal")
define.item("iron")
define.item("pickaxe")
define.material("grass", { drops = "dirt" })
define.material("leaves", { drops = "" })
define.material("stone", { drops = "cobble" })
define.material("coal_ore", { color = "#33363b", drops = "coal" })
define.material("iron_ore", { color = "#c79472", drops = "iron" })
define.ore("coal_ore", { share = 0.05 })
define.ore("iron_ore", { share = 0.03 })

---@type table<string, boolean>
local NEEDS_PICKAXE = { stone = true, cobble = true, brick = true, coal_ore = true, iron_ore = true }

on("may_edit", function(player, _, before)
  if NEEDS_PICKAXE[before] and items.count(player, "pickaxe") == 0 then
    return false, "that takes a pickaxe: /craft planks, then /craft pickaxe"
  end
end)
