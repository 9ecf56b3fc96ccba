-- Recipes. A craft that lacks one ingredient is undone whole, so nothing here checks first.
define.material("chest", { color = "#a8742c" })

---@type table<string, { makes: integer?, from: table<string, integer> }>
local RECIPES = {
  planks = { makes = 4, from = { wood = 1 } },
  pickaxe = { from = { planks = 5 } },
  chest = { from = { planks = 8 } },
  brick = { makes = 4, from = { cobble = 4, coal = 1 } },
  glass = { makes = 4, from = { sand = 4, coal = 1 } },
  lamp = { from = { glass = 1, coal = 1 } },
  claim_stone = { from = { cobble = 8, iron = 1 } },
  cart = { from = { planks = 5, iron = 2 } },
  bow = { from = { planks = 3, slime = 1 } },
  arrow = { makes = 8, from = { planks = 1, cobble = 1 } },
}

define.command("craft", { "recipe: string", "times: integer?" }, function(player, name, times)
  local recipe = RECIPES[name]
  times = times or 1
  if not recipe then
    return false, "there is no such recipe; /recipes lists them"
  elseif times < 1 or times > 1000 then
    return false, "craft from 1 to 1000 times"
  end
  for kind, amount in pairs(recipe.from) do
    items.burn(player, kind, amount * times)
  end
  local made = (recipe.makes or 1) * times
  items.mint(player, name, made)
  message.tell(player, ("You have made %d %s."):format(made, name))
end)

define.command("recipes", {}, function(player)
  for name, recipe in pairs(RECIPES) do
    local parts = {}
    for kind, amount in pairs(recipe.from) do
      parts[#parts + 1] = amount .. " " .. kind
    end
    message.tell(player, ("/craft %s: %s"):format(name, table.concat(parts, ", ")))
  end
end)
