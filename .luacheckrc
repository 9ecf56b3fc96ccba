std = "lua54"
max_line_length = 120
read_globals = {
  "claims", "define", "entity", "facts", "game", "http", "items", "json", "message", "on", "players", "store", "test",
  "timer", "world",
}
files["bench/*/minetest.lua"] = { std = "lua51", read_globals = { "minetest", "vector", "VoxelArea" } }
