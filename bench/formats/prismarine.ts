// PrismarineJS's readers, with types for the little of them that is used.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import { gunzipSync } from "node:zlib";

export interface Position {
  x: number;
  y: number;
  z: number;
}
interface Column {
  minY?: number;
  sections: ({ solidBlockCount?: number } | null)[];
  getBlockStateId(position: Position): number;
}
interface Anvil {
  getAllChunksInRegion(x: number, z: number): Promise<Column[]>;
}
export interface Schematic {
  size: Position;
  blocks: number[];
  getBlock(position: Position): { name: string; getProperties(): Record<string, string | number | boolean> };
}
export interface SpongeFields {
  Blocks?: { Palette: unknown; Data: unknown; BlockEntities: { Id: string }[] };
  Schematic?: SpongeFields;
}

const load = createRequire(import.meta.url);
const anvil = load("prismarine-provider-anvil") as { Anvil(version: string): new (folder: string) => Anvil };
const sponge = load("prismarine-schematic/lib/spongeSchematic.js") as { read(fields: unknown): Schematic };
const nbt = load("prismarine-nbt") as {
  parseUncompressed(bytes: Buffer, order: "big", options: { noArraySizeCheck: boolean }): unknown;
  simplify(document: unknown): SpongeFields;
};
export const { Vec3 } = load("vec3") as { Vec3: new (x: number, y: number, z: number) => Position };

/** Loads the version's tables, and gives a function that reads each state id of every section that is not empty. */
export function regionReader(path: string, version: string): () => Promise<number> {
  const Provider = anvil.Anvil(version);
  const [, regionX, regionZ] = basename(path).split(".");
  return async () => {
    let solid = 0;
    const at = new Vec3(0, 0, 0);
    for (const column of await new Provider(dirname(path)).getAllChunksInRegion(Number(regionX), Number(regionZ))) {
      for (const [index, section] of column.sections.entries()) {
        if (!section || section.solidBlockCount === 0) continue;
        const floor = (column.minY ?? 0) + 16 * index;
        for (at.y = floor; at.y < floor + 16; ++at.y) {
          for (at.z = 0; at.z < 16; ++at.z) {
            for (at.x = 0; at.x < 16; ++at.x) if (column.getBlockStateId(at) !== 0) ++solid;
          }
        }
      }
    }
    return solid;
  };
}

/** Schematic.read refuses large arrays and knows only version 2, whose reader is given version 3's fields. */
export function readSchematic(path: string): { fields: SpongeFields; schematic: Schematic } {
  const root = nbt.simplify(nbt.parseUncompressed(gunzipSync(readFileSync(path)), "big", { noArraySizeCheck: true }));
  const fields = root.Schematic ?? root;
  const blocks = fields.Blocks && { Palette: fields.Blocks.Palette, BlockData: fields.Blocks.Data };
  return { fields, schematic: sponge.read({ ...fields, ...blocks }) };
}
