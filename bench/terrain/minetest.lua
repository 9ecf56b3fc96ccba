-- Generates the mapchunks that hold surface and caves, and writes the voxels that a CPU second gave.
local MAPCHUNKS, SIDE = 12, 80
for _, name in ipairs({ "stone", "water_source", "river_water_source" }) do
  minetest.register_node("bench:" .. name, {})
  minetest.register_alias("mapgen_" .. name, "bench:" .. name)
end

minetest.after(1, function()
  local started = os.clock()
  local low = vector.new(-32, -112, -32)
  local size = vector.new(MAPCHUNKS * SIDE, 2 * SIDE, MAPCHUNKS * SIDE)
  local left = 2 * MAPCHUNKS * MAPCHUNKS
  local function count()
    left = left - 1
    if left == 0 then
      local rate = size.x * size.y * size.z / (os.clock() - started)
      minetest.safe_file_write(minetest.get_worldpath() .. "/rate", tostring(rate))
      minetest.request_shutdown()
    end
  end
  -- One block of each brings the whole mapchunk.
  for x = 0, size.x - 1, SIDE do
    for z = 0, size.z - 1, SIDE do
      for y = 0, size.y - 1, SIDE do
        local pos = vector.offset(low, x, y, z)
        minetest.emerge_area(pos, pos, count)
      end
    end
  end
end)
