-- The same work as minetest.lua. Each round is a timer, which the benchmark starts.
local MATERIALS = { "brick", "cobble" }

define.timer("set", function(round)
  local set_at, material = world.set_at, MATERIALS[round % 2 + 1]
  for y = -40, -9 do
    for z = 0, 31 do
      for x = 0, 31 do
        set_at(x, y, z, material)
      end
    end
  end
end)

define.timer("fill", function(round)
  world.fill({ x = 100, y = -50, z = 0 }, { x = 199, y = 49, z = 99 }, MATERIALS[round % 2 + 1])
end)

define.entity("wanderer", {
  physics = "walking",
  think = function(self)
    local angle = math.random() * 2 * math.pi
    entity.move(self, { x = 2 * math.cos(angle), y = 0, z = 2 * math.sin(angle) })
  end,
})

define.timer("creatures", function()
  for _ = 1, 5000 do
    entity.spawn("wanderer", { x = math.random(-100, 50), y = 0, z = math.random(-75, 75) })
  end
end)
