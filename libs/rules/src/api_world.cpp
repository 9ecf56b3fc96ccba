#include <cmath>
#include "call.hpp"

namespace worldhold::rules {
namespace {

constexpr double blast_metres_max = 16;

VoxelPos voxel_in_numbers(Call& call) { return {call[1].coordinate(), call[2].coordinate(), call[3].coordinate()}; }

void give_material(Call& call, VoxelPos pos) {
  if (const auto material = call.scene().voxel(pos))
    call.give(std::string_view(call.scene().materials()[*material].name));
}

void paste(Call& call) {
  const VoxelPos corner = call[1].voxel();
  const Value shape = call[2];
  shape.allow_only({"legend", "layers"});
  std::array<MaterialId, 256> legend;
  legend.fill(as_generated);
  shape["legend"].for_each_pair([&](const std::string& letter, Value material) {
    if (letter.size() != 1) call.raise("expected one ASCII letter for each key of the legend, not '" + letter + "'");
    legend[static_cast<unsigned char>(letter[0])] = material.material();
  });
  VoxelPos at = corner;
  shape["layers"].for_each([&](Value layer) {
    at.z = corner.z;
    layer.for_each([&](Value row) {
      at.x = corner.x;
      call.vm.charge(4 * row.text().size());
      for (const char letter : row.text()) {
        const MaterialId material = legend[static_cast<unsigned char>(letter)];
        if (material == as_generated && letter != ' ') row.reject("spaces, and letters of the legend");
        if (material != as_generated) call.scene().set_voxel(at, material);
        ++at.x;
      }
      ++at.z;
    });
    ++at.y;
  });
}

void blast(Call& call) {
  Scene& scene = call.scene();
  const VoxelPos centre = call[1].voxel();
  const double radius = call[2].number();
  if (radius < 0 || radius > blast_metres_max) call[2].reject("a radius from 0 to 16 m");
  const std::optional<MaterialId> chest = scene.materials().find(chest_name);
  std::int64_t cleared = 0;
  box_around<0>(centre, static_cast<std::int32_t>(radius)).for_each([&](VoxelPos pos) {
    if (static_cast<double>(distance_squared(centre, pos)) > radius * radius) return;
    scene.charge(8);
    const std::optional<MaterialId> material = scene.voxel(pos);
    if (!material || material == materials::air || material == chest || !scene.may_edit(pos)) return;
    scene.set_voxel(pos, materials::air);
    ++cleared;
  });
  call.give(cleared);
}

void brush(Call& call) {
  const auto shape = static_cast<Brush::Shape>(call[1].choice({"sphere", "box", "smooth"}));
  const auto [x, y, z] = call[2].vector();
  const auto mode = shape == Brush::Shape::smooth ? Brush::Mode::dig
                                                  : static_cast<Brush::Mode>(call[4].choice({"add", "dig", "paint"}));
  const MaterialId material = mode == Brush::Mode::dig ? MaterialId{materials::air} : call[5].material();
  call.give(
      static_cast<std::int64_t>(call.scene().sculpt(brush_at(shape, mode, {x, y, z}, call[3].number(), material))));
}

void add_claim(Call& call) {
  Claim claim{{call[2].voxel(), call[3].voxel()}, call[1].player()};
  call[4].for_each([&](Value each) { claim.friends.push_back(each.player()); });
  call.give(call.scene().claim(claim));
}

void find_claim(Call& call) {
  const std::optional<Claim> claim = call.scene().claim_at(call[1].voxel());
  if (!claim) return call.give(Handle{});
  call.give_table();
  put_field(call.state, "owner", claim->owner);
  put_field(call.state, "from", claim->box.min);
  put_field(call.state, "to", claim->box.max);
  put_field(call.state, "friends", claim->friends);
}

constexpr Function of_the_world[] = {
    {"world.get", "pos: Position", "string", "The name of the material there.",
     [](Call& call) { give_material(call, call[1].voxel()); }},
    {"world.set", "pos: Position, material: string", "",
     "Sets one voxel. Inside someone else's claim it refuses the handler. The items of a chest that it replaces wait "
     "there for the next.",
     [](Call& call) { call.scene().set_voxel(call[1].voxel(), call[2].material()); }},
    {"world.get_at", "x: number, y: number, z: number", "string", "As `world.get`, for loops: it needs no table.",
     [](Call& call) { give_material(call, voxel_in_numbers(call)); }},
    {"world.set_at", "x: number, y: number, z: number, material: string", "", "Likewise for `world.set`.",
     [](Call& call) { call.scene().set_voxel(voxel_in_numbers(call), call[4].material()); }},
    {"world.fill", "from: Position, to: Position, material: string", "",
     "Sets a box, both corners included, of up to 1,024 chunks.",
     [](Call& call) {
       call.scene().fill({call[1].voxel(), call[2].voxel()}, call[3].material());
     }},
    {"world.paste", "corner: Position, shape: Shape", "", "Sets a drawn shape, from its lowest corner.", paste},
    {"world.blast", "centre: Position, radius: number", "integer",
     "Clears a ball of up to 16 m but for chests and others' claims, and counts the voxels.", blast},
    {"world.brush", "shape: string, centre: Position, radius: number, mode?: string, material?: string", "integer",
     "In a smooth world: a `sphere` or a `box` of up to 16 m that does `add`, `dig` or `paint`, or else `smooth`. "
     "Counts the voxels whose material changes.",
     brush},
    {"world.data", "pos: Position", "any", "What the voxel carries, or nil.",
     [](Call& call) { call.give_json(call.scene().data_at(call[1].voxel())); }},
    {"world.set_data", "pos: Position, data: any", "",
     "Gives the voxel up to 16 KB of data, until its material changes.",
     [](Call& call) { call.scene().set_data_at(call[1].voxel(), call[2].json()); }},
    {"world.cast", "from: Position, direction: Position, reach: number, ignoring?: Entity", "Hit?",
     "The first solid voxel or entity along a ray of up to 256 m.",
     [](Call& call) {
       call.give(call.scene().cast(call[1].position(), call[2].vector(), call[3].number(),
                                   call[4].given() ? call[4].entity() : Handle{}));
     }},
    {"world.aim", "reach: number", "Hit?, Position",
     "In an action or a command: what its player aimed at, with the entities where that player saw them up to 500 ms "
     "ago, and the direction.",
     [](Call& call) {
       call.give(call.scene().cast_as_seen(call[1].number()));
       call.give(call.scene().gaze());
     }},
    {"claims.add", "owner: Entity, from: Position, to: Position, friends?: Entity[]", "boolean",
     "Claims a box of up to 512 m across, or gives the same claim new friends. False if it overlaps another.",
     add_claim},
    {"claims.remove", "pos: Position", "", "Ends the claim that holds this voxel.",
     [](Call& call) { call.scene().unclaim(call[1].voxel()); }},
    {"claims.at", "pos: Position", "Claim?", "The claim that holds this voxel.", find_claim},
    {"claims.allow", "pos: Position", "boolean", "Whether this handler may change the voxel.",
     [](Call& call) { call.give(call.scene().may_edit(call[1].voxel())); }},
};

}  // namespace

std::span<const Function> world_functions() { return of_the_world; }

}  // namespace worldhold::rules
