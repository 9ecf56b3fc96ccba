-- The same work as worldhold.lua, as a mod. It writes the median CPU seconds of each case.
local MATERIALS = { "bench:brick", "bench:cobble" }
local ROUNDS, STEPS = 20, 200
for _, name in ipairs({ "bench:stone", "bench:brick", "bench:cobble" }) do
  minetest.register_node(name, {})
end
minetest.register_alias("mapgen_stone", "bench:stone")
minetest.register_alias("mapgen_water_source", "air")
minetest.register_alias("mapgen_river_water_source", "air")
minetest.register_entity("bench:wanderer", {
  initial_properties = {
    physical = true,
    collide_with_objects = false,
    collisionbox = { -0.3, 0, -0.3, 0.3, 1.8, 0.3 },
    static_save = false,
  },
})

local function set(material)
  local set_node, node, pos = minetest.set_node, { name = material }, {}
  for y = -40, -9 do
    for z = 0, 31 do
      for x = 0, 31 do
        pos.x, pos.y, pos.z = x, y, z
        set_node(pos, node)
      end
    end
  end
end

local buffer = {}
local function fill(material)
  local manip, id = minetest.get_voxel_manip(), minetest.get_content_id(material)
  local low, high = manip:read_from_map({ x = 100, y = -50, z = 0 }, { x = 199, y = 49, z = 99 })
  local area = VoxelArea:new({ MinEdge = low, MaxEdge = high })
  manip:get_data(buffer)
  for z = 0, 99 do
    for y = -50, 49 do
      local first = area:index(100, y, z)
      for index = first, first + 99 do
        buffer[index] = id
      end
    end
  end
  manip:set_data(buffer)
  manip:write_to_map(false)
end

local results = {}

local function median_of(work)
  local times = {}
  for round = 1, ROUNDS do
    local start = os.clock()
    work(MATERIALS[round % 2 + 1])
    times[round] = os.clock() - start
    coroutine.yield()
  end
  table.sort(times)
  return times[ROUNDS / 2]
end

-- One loop that visits a twentieth of them a step is cheaper than an on_step for each.
local function step_seconds(creatures)
  local start = os.clock()
  for step = 1, STEPS do
    for index = step % 20 + 1, #creatures, 20 do
      local angle = math.random() * 2 * math.pi
      creatures[index]:set_velocity({ x = 2 * math.cos(angle), y = 0, z = 2 * math.sin(angle) })
    end
    coroutine.yield()
  end
  return (os.clock() - start) / STEPS
end

local function wait(steps)
  for _ = 1, steps do
    coroutine.yield()
  end
end

local run = coroutine.wrap(function()
  local ready = false
  minetest.emerge_area({ x = -130, y = -60, z = -110 }, { x = 210, y = 60, z = 110 }, function(_, _, left)
    ready = left == 0
  end)
  while not ready do
    wait(1)
  end
  results.set = median_of(set)
  results.fill = median_of(fill)

  for x = -128, 80, 16 do
    for z = -112, 96, 16 do
      minetest.forceload_block({ x = x, y = 0, z = z }, true)
      minetest.forceload_block({ x = x, y = -1, z = z }, true)
    end
  end
  wait(60)
  local idle, creatures = step_seconds({}), {}
  for index = 1, 5000 do
    creatures[index] =
      minetest.add_entity({ x = math.random(-100, 50), y = 0, z = math.random(-75, 75) }, "bench:wanderer")
    creatures[index]:set_acceleration({ x = 0, y = -28, z = 0 })
  end
  wait(20)
  results.creatures = step_seconds(creatures) - idle
  for _, creature in ipairs(creatures) do
    assert(math.abs(creature:get_pos().y) < 2, "a creature has left the ground")
  end
  minetest.safe_file_write(minetest.get_worldpath() .. "/results.json", minetest.write_json(results))
  minetest.request_shutdown()
  wait(math.huge)
end)
minetest.register_globalstep(function()
  run()
end)
