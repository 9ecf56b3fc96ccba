-- Run these with `worldhold test`. The world is flat, and players start on its grass.

---A point so far from an entity's feet.
local function beside(who, x, y, z)
  local feet = entity.position(who)
  return { x = feet.x + x, y = feet.y + y, z = feet.z + z }
end

local function metres(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.z - b.z) ^ 2)
end

test.case("a newcomer gets wood once", function()
  local ann = test.join("ann")
  test.leave(ann)
  test.equal(test.join("ann"), ann)
  test.equal(items.list(ann), { { kind = "wood", amount = 4 } })
end)

test.case("stone takes a pickaxe, which takes planks", function()
  local ann = test.join("ann")
  local rock = beside(ann, 2, 0, 0)
  world.set(rock, "stone")
  test.equal(test.edit(ann, rock, "air"), false)
  test.say(ann, "/craft planks 2")
  test.say(ann, "/craft pickaxe")
  assert(test.edit(ann, rock, "air"))
  test.equal(items.count(ann, "cobble"), 1)
  test.equal(items.count(ann, "planks"), 3)
end)

test.case("a craft that lacks its second ingredient keeps the first", function()
  local ann = test.join("ann")
  items.mint(ann, "planks", 3)
  test.say(ann)
  test.equal(#test.say(ann, "/craft bow"), 1)
  test.equal(items.count(ann, "planks"), 3)
  test.equal(items.count(ann, "bow"), 0)
end)

test.case("digging lays ore bare", function()
  local ann = test.join("ann")
  local from, to = beside(ann, 20, -30, 0), beside(ann, 40, -20, 20)
  world.fill(from, to, "air")
  local ores = 0
  for x = 0, 20 do
    for z = 0, 20, 2 do
      ores = ores + (world.get({ x = from.x + x, y = from.y - 1, z = from.z + z }) == "stone" and 0 or 1)
    end
  end
  assert(ores > 0 and ores < 60, ores)
end)

test.case("a claim keeps strangers from its voxels and chests, until they are trusted", function()
  local ann, bob = test.join("ann"), test.join("bob")
  items.mint(ann, "claim_stone")
  items.mint(ann, "chest")
  local chest = beside(ann, 0, 0, 2)
  assert(test.edit(ann, beside(ann, 2, 0, 0), "claim_stone"))
  assert(test.edit(ann, chest, "chest"))
  assert(test.deposit(ann, chest, "wood", 4))
  test.restart()
  test.join("ann")
  test.join("bob")
  test.equal(select(2, test.edit(bob, beside(bob, -2, -1, 0), "air")), "that land belongs to someone else")
  test.equal(test.withdraw(bob, chest, "wood", 1), false)
  test.say(ann, "/trust Bob")
  assert(test.withdraw(bob, chest, "wood", 1))
  test.equal(test.edit(bob, beside(ann, 2, 0, 0), "air"), false)
end)

test.case("a slime finds its way round a wall, and bites", function()
  local ann = test.join("ann")
  world.fill(beside(ann, 4, 0, -5), beside(ann, 4, 3, 5), "brick")
  entity.spawn("slime", beside(ann, 8, 0, 0))
  test.wait(14)
  assert(entity.get(ann, "health") < 20)
end)

test.case("slimes come by themselves", function()
  local ann = test.join("ann")
  test.wait(61)
  assert(#entity.nearby(entity.position(ann), 64, "slime") > 0)
end)

test.case("an arrow fells a slime, and the archer gets what it leaves", function()
  local ann = test.join("ann")
  test.equal(test.act(ann, "shoot"), false)
  items.mint(ann, "bow")
  items.mint(ann, "arrow", 2)
  local slime = entity.spawn("slime", beside(ann, 0, 0, -10))
  test.look_at(ann, beside(slime, 0, 0.9, 0))
  assert(test.act(ann, "shoot"))
  test.wait(1)
  test.equal(entity.info(slime), nil)
  test.equal(items.count(ann, "slime"), 1)
  test.equal(items.count(ann, "arrow"), 1)
end)

test.case("a cart carries two, and is still there after a restart", function()
  local ann, bob = test.join("ann"), test.join("bob")
  items.mint(ann, "cart")
  test.look_at(ann, beside(ann, 3, 0, 0))
  entity.teleport(bob, beside(ann, 3, 0, 3))
  assert(test.act(ann, "place_cart"))
  local cart = entity.nearby(entity.position(ann), 8, "cart")[1]
  local start = entity.position(cart)
  for _, rider in ipairs({ ann, bob }) do
    test.look_at(rider, beside(cart, 0, 0.3, 0))
    assert(test.act(rider, "use"))
  end
  test.walk(ann, 3)
  test.wait(1)
  local there = entity.position(cart)
  assert(metres(start, there) > 25)
  assert(metres(entity.position(bob), there) < 1)
  test.restart()
  test.equal(entity.position(cart), there)
end)
