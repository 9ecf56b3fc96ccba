import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { newWorld, program, samples, scratch, type Truth, truths, worldhold } from "./common.js";
import { readSchematic, regionReader } from "./prismarine.js";

const rounds = 3;

/** By the samples' data versions. */
const gameVersions: Record<string, string> = {
  none: "1.8",
  512: "1.10",
  1343: "1.12.2",
  1631: "1.13.2",
  2230: "1.15.2",
  2584: "1.16.3",
  2586: "1.16.5",
  2730: "1.17.1",
  2865: "1.18.1",
  "3700,3837": "1.20.5",
  3955: "1.21.1",
};

const rows: object[] = [];
function report(name: string, unit: string, ours: number, peer: number | null = null, peerName: string | null = null) {
  rows.push({ case: name, unit, ours, peer, peer_name: peerName, ratio: peer === null ? null : peer / ours });
}

async function seconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function best(measure: () => Promise<number>): Promise<number> {
  let least = Infinity;
  for (let round = 0; round < rounds; ++round) least = Math.min(least, await measure());
  return least;
}

/** The whole command, from its start until the import is durable. */
async function importSeconds(truth: Truth): Promise<number> {
  let world = "";
  const least = await best(() => {
    world = newWorld("hills");
    return seconds(() => worldhold(["import", world, join(samples, truth.file)]));
  });
  assert.equal((JSON.parse(worldhold(["info", world, "--json"])) as Truth).voxels, truth.voxels);
  return least;
}

async function timeRegions(): Promise<void> {
  let ours = 0;
  let peer = 0;
  for (const truth of truths.filter(({ format, voxels }) => format === "mca" && voxels > 0)) {
    const read = regionReader(join(samples, truth.file), gameVersions[truth.version] ?? "");
    // Its count includes cave air, which the truth does not.
    if ((await read().catch(() => 0)) < truth.voxels) {
      console.error(`Left out on both sides, since the peer cannot read it: ${truth.file}`);
      continue;
    }
    peer += await best(() => seconds(read));
    ours += await importSeconds(truth);
  }
  report("import-mca", "s", ours, peer, "prismarine-provider-anvil, only reading");
}

async function timeSchematic(): Promise<void> {
  const truth = truths.find(({ file }) => file.endsWith("large_schematic.schem"));
  assert(truth);
  const read = () => assert.equal(readSchematic(join(samples, truth.file)).schematic.blocks.length, 256 ** 3);
  const peer = await best(() => seconds(read));
  report("import-schem", "s", await importSeconds(truth), peer, "prismarine-schematic, only reading");
}

function folderBytes(folder: string): number {
  return readdirSync(folder, { withFileTypes: true }).reduce((sum, entry) => {
    const path = join(folder, entry.name);
    return sum + (entry.isDirectory() ? folderBytes(path) : statSync(path).size);
  }, 0);
}

function usedSectorBytes(path: string): number {
  const table = readFileSync(path).subarray(0, 4096);
  return table.reduce((sum, byte, at) => sum + (at % 4 === 3 ? byte * 4096 : 0), 0);
}

function compareSizes(name: string, format: string, sourceBytes: (path: string) => number, peerName: string): void {
  let ours = 0;
  let peer = 0;
  for (const truth of truths.filter((sample) => sample.format === format)) {
    const world = newWorld("hills");
    // The first opening adds the history's empty tables, which are no more the import's than the other databases' are.
    worldhold(["info", world]);
    const empty = folderBytes(world);
    worldhold(["import", world, join(samples, truth.file)]);
    ours += folderBytes(world) - empty;
    peer += sourceBytes(join(samples, truth.file));
  }
  report(name, "bytes", ours, peer, `${peerName}, with light and biomes`);
}

/** Save folders of one and of ten copies of a region. */
async function measureGrowth(): Promise<void> {
  for (const copies of [1, 10]) {
    const save = join(scratch, `save-${copies}`);
    mkdirSync(save);
    for (let x = 0; x < copies; ++x) {
      copyFileSync(join(samples, "mca/1.16-creative-builds/r.0.0.mca"), join(save, `r.${x}.0.mca`));
    }
    const peak = join(scratch, "peak");
    const least = await best(() => {
      const command = ["-f", "%M", "-o", peak, program, "import", newWorld("hills"), save];
      return seconds(() => execFileSync("/usr/bin/time", command));
    });
    report(`regions-${copies}-time`, "s", least);
    report(`regions-${copies}-memory`, "MB", Number(readFileSync(peak, "utf8")) / 1000);
  }
}

await timeRegions();
await timeSchematic();
compareSizes("size-mca", "mca", usedSectorBytes, "the regions' used sectors");
compareSizes("size-luanti", "luanti-sqlite", (path) => statSync(path).size, "map.sqlite");
await measureGrowth();
console.log(JSON.stringify(rows));
