import { finished, openDatabase } from "./indexed-db.js";
import type { Pos } from "./types.js";

export interface SavedChunk {
  pos: Pos;
  data: Uint8Array;
}

interface Entry extends SavedChunk {
  server: string;
  savedAt: number;
}

const DATABASE = "worldhold-chunks";
const FORMAT = 1;
const STORE = "chunks";
/** For each server. All of it is read at the start of a visit. */
const BYTES_MAX = 16 << 20;
const ENTRY_OVERHEAD_BYTES = 256;

const keyOf = (server: string, { x, y, z }: Pos) => [server, x, y, z];

/** The edited chunks of one server's world, kept between visits in IndexedDB. */
export class ChunkCache {
  private constructor(
    private readonly database: IDBDatabase,
    private readonly server: string,
  ) {}

  /** Hands each saved chunk to `restore`, and drops the oldest ones that are over the limit. */
  static async open(server: string, restore: (chunk: SavedChunk) => void): Promise<ChunkCache> {
    const database = await openDatabase(DATABASE, FORMAT, [STORE]);
    const store = database.transaction(STORE, "readwrite").objectStore(STORE);
    const entries = (await finished(store.getAll(IDBKeyRange.bound([server], [server, Infinity])))) as Entry[];
    let bytes = 0;
    for (const entry of entries.sort((a, b) => b.savedAt - a.savedAt)) {
      bytes += entry.data.length + ENTRY_OVERHEAD_BYTES;
      if (bytes <= BYTES_MAX) restore(entry);
      else store.delete(keyOf(server, entry.pos));
    }
    return new ChunkCache(database, server);
  }

  /** Throws if the browser has closed the database, as it does when the user clears the site's data. */
  save(chunks: SavedChunk[]): void {
    const store = this.database.transaction(STORE, "readwrite", { durability: "relaxed" }).objectStore(STORE);
    for (const chunk of chunks) {
      const entry: Entry = { ...chunk, server: this.server, savedAt: Date.now() };
      store.put(entry, keyOf(this.server, chunk.pos));
    }
  }

  close(): void {
    this.database.close();
  }
}
