-- A claim stone claims the land around it, until its owner takes it away.
define.material("claim_stone", { color = "#8f5bd6" })

local RADIUS = 12

on("edited", function(player, pos, before, after)
  if before == "claim_stone" then
    local claim = claims.at(pos)
    if claim and claim.owner ~= player then
      return false, "only its owner can take a claim stone away"
    end
    claims.remove(pos)
  end
  if after == "claim_stone" then
    local from = { x = pos.x - RADIUS, y = pos.y - RADIUS, z = pos.z - RADIUS }
    local to = { x = pos.x + RADIUS, y = pos.y + 2 * RADIUS, z = pos.z + RADIUS }
    if not claims.add(player, from, to) then
      return false, "that is too near to another claim"
    end
    message.tell(player, "This land is yours. /trust lets a friend build here.")
  end
end)

define.command("trust", { "friend: player" }, function(player, friend)
  local claim = claims.at(assert(entity.position(player)))
  if not claim or claim.owner ~= player then
    return false, "stand on your own land for that"
  elseif #claim.friends >= 32 then
    return false, "a claim has at most 32 friends"
  end
  table.insert(claim.friends, friend)
  claims.add(player, claim.from, claim.to, claim.friends)
end)
