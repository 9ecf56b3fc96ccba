-- A small survival game: dig, craft, claim land, and keep the slimes off.
require("mining")
require("crafting")
require("land")
require("health")
require("slimes")
require("cart")
require("bow")

on("start", function()
  -- The browser client binds these keys.
  facts.set("controls", {
    { key = "R", action = "use", help = "ride, or strike" },
    { key = "G", action = "shoot", help = "shoot the bow" },
    { key = "C", action = "place_cart", help = "put a cart down" },
  })
end)

on("join", function(player)
  if not store.get("welcomed:" .. player) then
    store.set("welcomed:" .. player, true)
    items.mint(player, "wood", 4)
  end
  message.tell(player, "Dig for wood and stone. /recipes shows what you can make, and /help the rest.")
end)
