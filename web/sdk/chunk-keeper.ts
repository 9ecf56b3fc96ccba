import { ChunkCache, type SavedChunk } from "./chunk-cache.js";
import type { Client } from "./client.js";
import type { Pos } from "./types.js";

const SAVE_EVERY_MS = 500;
/** Encoding a chunk takes a fraction of a millisecond, and a frame has little to spare. */
const SAVE_BUDGET_MS = 5;

const chunkKey = ({ x, y, z }: Pos) => `${x},${y},${z}`;

/** Offers the client its chunks from earlier visits, and from then on saves those that change. */
export async function keepChunks(client: Client, server: string): Promise<void> {
  const { core, handle } = client;
  const cache = await ChunkCache.open(server, ({ pos, data }) => {
    core.withBytes(data, (at, size) => core.abi.wh_restore_chunk(handle, pos.x, pos.y, pos.z, at, size));
  });

  const changed = new Map<string, Pos>();
  const save = () => {
    const deadline = performance.now() + SAVE_BUDGET_MS;
    const chunks: SavedChunk[] = [];
    for (const [key, pos] of changed) {
      if (performance.now() > deadline) break;
      changed.delete(key);
      const at = core.abi.wh_save_chunk(handle, pos.x, pos.y, pos.z, core.scratch);
      if (at !== 0) chunks.push({ pos, data: core.copy(at, core.fields().u32()) });
    }
    try {
      if (chunks.length > 0) cache.save(chunks);
    } catch {
      stop();
    }
  };

  const timer = setInterval(save, SAVE_EVERY_MS);
  const stopListening = client.on("chunk", (pos) => changed.set(chunkKey(pos), pos));
  const stop = () => {
    clearInterval(timer);
    stopListening();
    cache.close();
  };
  client.on("state", ({ state }) => {
    if (state === "ended") stop();
  });
}
