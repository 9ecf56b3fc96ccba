// Each reader's view of an export is compared, voxel by voxel, with what `worldhold get` says of the world.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { newWorld, samples, scratch, worldhold } from "./common.js";
import { type Position, readSchematic, Vec3 } from "./prismarine.js";

const minetestServer = process.argv[4] ?? "";

/** Names by "X,Y,Z" on our axes, without air. */
type Voxels = Map<string, string>;

interface Exported {
  world: string;
  path: string;
  voxels: number;
  /** The lowest corner of its box. */
  corner: Position;
}

function exportSample(sample: string, extension: string): Exported {
  const world = newWorld("empty");
  const path = join(scratch, `export.${extension}`);
  const { voxels, box } = JSON.parse(worldhold(["import", world, join(samples, sample), "--json"])) as {
    voxels: number;
    box: string;
  };
  worldhold(["export", world, path]);
  const [x = 0, y = 0, z = 0] = box.split(/[,:]/).map(Number);
  return { world, path, voxels, corner: { x, y, z } };
}

function compare(reader: string, exported: Exported, seen: Voxels, expected = (name: string) => name): void {
  const { corner } = exported;
  const positions = [...seen.keys()].map((key) => {
    const [x = 0, y = 0, z = 0] = key.split(",").map(Number);
    return `${corner.x + x},${corner.y + y},${corner.z + z}\n`;
  });
  const names = worldhold(["get", exported.world, "-"], positions.join("")).trimEnd().split("\n");
  assert.equal(seen.size, exported.voxels);
  for (const [index, name] of [...seen.values()].entries()) assert.equal(name, expected(names[index] ?? ""));
  console.log(`${reader} agrees on ${seen.size} voxels`);
}

/** The reader takes a distance of 7 for the eighth of seven, and so lands in the next kind of leaves. */
const anyLeaves = (name: string) => name.replace(/\w+_leaves/, "leaves");

function schematicVoxels(path: string): Voxels {
  const { schematic } = readSchematic(path);
  const seen: Voxels = new Map();
  for (let y = 0; y < schematic.size.y; ++y) {
    for (let z = 0; z < schematic.size.z; ++z) {
      for (let x = 0; x < schematic.size.x; ++x) {
        const block = schematic.getBlock(new Vec3(x, y, z));
        const facing = block.getProperties().facing ?? "";
        if (block.name !== "air") seen.set(`${x},${y},${z}`, anyLeaves(`minecraft:${block.name} ${String(facing)}`));
      }
    }
  }
  return seen;
}

function checkSchematics(): void {
  const house = exportSample("schem/smallhouse1.schem", "schem");
  const kindAndFacing = (name: string) => `${name.replace(/\[.*/, "")} ${/facing=(\w+)/.exec(name)?.[1] ?? ""}`;
  compare("prismarine-schematic", house, schematicVoxels(house.path), (name) => anyLeaves(kindAndFacing(name)));
  assert(readSchematic(house.path).fields.Blocks?.BlockEntities.some(({ Id }) => Id === "minecraft:chest"));

  // Colours arrive as blocks that Minecraft knows.
  const knight = exportSample("vox/chr_knight.vox", "schem");
  const standIns = [...schematicVoxels(knight.path)].map(([key, name]) => [key, name.replace(/.*_/, "")] as const);
  compare("prismarine-schematic", knight, new Map(standIns), () => "concrete ");
}

interface VoxFile {
  size: Position | Position[];
  xyzi: { values: (Position & { i: number })[] } | { values: (Position & { i: number })[] }[];
  ntrn: { frames: { _t?: string }[] }[];
  rgba: { values: { r: number; g: number; b: number }[] };
}

function checkVox(sample: string): void {
  const exported = exportSample(sample, "vox");
  const vox = (createRequire(import.meta.url)("vox-reader") as (bytes: Buffer) => VoxFile)(readFileSync(exported.path));
  const placed = [vox.xyzi].flat().flatMap(({ values }, model) => {
    const size = [vox.size].flat()[model];
    const [x, y, z] = vox.ntrn[model + 1]?.frames[0]?._t?.split(" ").map(Number) ?? [];
    assert(size && x !== undefined && y !== undefined && z !== undefined);
    assert(Math.max(size.x, size.y, size.z) <= 256);
    return values.map((voxel) => ({
      x: voxel.x - (size.x >> 1) + x,
      y: voxel.z - (size.z >> 1) + z,
      z: -(voxel.y - (size.y >> 1) + y),
      colour: vox.rgba.values[voxel.i - 1] ?? { r: 0, g: 0, b: 0 },
    }));
  });
  const least = (axis: keyof Position) => placed.reduce((low, voxel) => Math.min(low, voxel[axis]), Infinity);
  const low = { x: least("x"), y: least("y"), z: least("z") };
  const seen: Voxels = new Map();
  for (const { x, y, z, colour } of placed) {
    const hex = Buffer.from([colour.r, colour.g, colour.b]).toString("hex");
    seen.set(`${x - low.x},${y - low.y},${z - low.z}`, `#${hex}`);
  }
  compare("vox-reader", exported, seen);
}

const listingMod = `
local folder = minetest.get_worldpath()
local schematic = minetest.read_schematic(folder .. "/export.mts", {})
minetest.safe_file_write(folder .. "/listing.json", minetest.write_json(schematic))
minetest.after(0, minetest.request_shutdown)
`;

function checkMts(sample: string): void {
  const exported = exportSample(sample, "mts");
  const folder = `${exported.world}-minetest`;
  mkdirSync(join(folder, "worldmods/listing"), { recursive: true });
  writeFileSync(join(folder, "worldmods/listing/init.lua"), listingMod);
  writeFileSync(join(folder, "world.mt"), "gameid = minetest\n");
  writeFileSync(join(folder, "export.mts"), readFileSync(exported.path));
  const settings = join(folder, "minetest.conf");
  writeFileSync(settings, "bind_address = 127.0.0.1\nipv6_server = false\nserver_announce = false\nport = 30917\n");
  execFileSync(minetestServer, ["--world", folder, "--config", settings, "--logfile", ""], {
    env: { HOME: folder },
    stdio: "pipe",
    timeout: 120_000,
  });
  const { size, data } = JSON.parse(readFileSync(join(folder, "listing.json"), "utf8")) as {
    size: Position;
    data: { name: string; param2: number }[];
  };
  const seen: Voxels = new Map();
  for (const [at, { name, param2 }] of data.entries()) {
    const key = [at % size.x, Math.floor(at / size.x) % size.y, size.z - 1 - Math.floor(at / size.x / size.y)];
    if (name !== "air") seen.set(key.join(), param2 === 0 ? name : `${name}[param2=${param2}]`);
  }
  compare("Minetest", exported, seen);
}

checkSchematics();
checkVox("vox/chr_knight.vox");
checkVox("vox/axes.vox");
checkMts("mts/woodland_outpost.mts");
