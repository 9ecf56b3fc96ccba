import { finished, openDatabase } from "../indexed-db.js";

interface Entry {
  hash: string;
  size: number;
  /** When it was last used. Parts of the manifest count as used a month later. */
  rank: number;
  isManifest: boolean;
  /** The version for which each group has pinned it. */
  pins: [group: string, version: number][];
}

const DATABASE = "worldhold-assets";
const FORMAT = 1;
const STORES = ["blobs", "entries", "records"];
const MANIFEST_BONUS_MS = 30 * 24 * 3600 * 1000;
/** Of what was read or written last. */
const IN_MEMORY_BYTES_MAX = 64 << 20;

/**
 * Blobs by their hash, in IndexedDB where there is one and otherwise in memory. It may forget any of them, as when
 * another tab has evicted one: the fetcher then downloads it again.
 */
export class AssetCache {
  private readonly entries = new Map<string, Entry>();
  private readonly records = new Map<string, Uint8Array>();
  private readonly inMemory = new Map<string, Uint8Array>();
  private readonly reading = new Set<string>();
  private unwritten: ((transaction: IDBTransaction) => unknown)[] = [];
  private bytes = 0;
  private inMemoryBytes = 0;

  private constructor(
    private readonly database: IDBDatabase | undefined,
    private readonly bytesMax: number,
    private readonly onRead: () => void,
  ) {}

  /** `onRead` is called when `get` has an answer that it had put off. */
  static async open(bytesMax: number, onRead: () => void): Promise<AssetCache> {
    const database =
      "indexedDB" in globalThis ? await openDatabase(DATABASE, FORMAT, STORES).catch(console.warn) : undefined;
    if (!database) return new AssetCache(undefined, Math.min(bytesMax, IN_MEMORY_BYTES_MAX), onRead);
    const cache = new AssetCache(database, bytesMax, onRead);
    const transaction = database.transaction(STORES);
    const [entries, records] = await Promise.all([
      finished<Entry[]>(transaction.objectStore("entries").getAll() as IDBRequest<Entry[]>),
      finished(transaction.objectStore("records").getAll() as IDBRequest<[string, Uint8Array][]>),
    ]);
    for (const entry of entries) cache.entries.set(entry.hash, entry);
    for (const [name, value] of records) cache.records.set(name, value);
    cache.bytes = entries.reduce((sum, { size }) => sum + size, 0);
    return cache;
  }

  has(hash: string): boolean {
    return this.entries.has(hash);
  }

  get(hash: string): Uint8Array | "later" | undefined {
    const entry = this.entries.get(hash);
    const blob = this.inMemory.get(hash);
    if (entry && blob) this.touch(entry);
    if (!entry || blob || !this.database) return blob;
    if (!this.reading.has(hash)) void this.read(this.database, hash);
    return "later";
  }

  put(hash: string, isManifest: boolean, blob: Uint8Array): void {
    const pins = this.entries.get(hash)?.pins ?? [];
    this.remove(hash);
    if (blob.length > this.room()) this.evict(blob.length + this.bytesMax / 16);
    const entry: Entry = { hash, size: blob.length, rank: 0, isManifest, pins };
    this.entries.set(hash, entry);
    this.bytes += blob.length;
    this.hold(hash, blob);
    this.unwritten.push((transaction) => transaction.objectStore("blobs").put(blob, hash));
    this.touch(entry);
  }

  remove(hash: string): void {
    const entry = this.entries.get(hash);
    if (!entry) return;
    this.entries.delete(hash);
    this.bytes -= entry.size;
    this.letGo(hash);
    for (const store of ["blobs", "entries"])
      this.unwritten.push((transaction) => transaction.objectStore(store).delete(hash));
  }

  room(): number {
    return Math.max(this.bytesMax - this.bytes, 0);
  }

  pin(group: string, version: number, hash: string): void {
    const entry = this.entries.get(hash);
    if (!entry) return;
    entry.pins = [...entry.pins.filter(([name]) => name !== group), [group, version]];
    this.touch(entry);
  }

  release(group: string, before: number): void {
    for (const entry of this.entries.values()) {
      const kept = entry.pins.filter(([name, version]) => name !== group || version >= before);
      if (kept.length === entry.pins.length) continue;
      entry.pins = kept;
      this.touch(entry);
    }
  }

  recall(name: string): Uint8Array | undefined {
    return this.records.get(name);
  }

  remember(name: string, value: Uint8Array): void {
    this.records.set(name, value);
    this.unwritten.push((transaction) => transaction.objectStore("records").put([name, value], name));
  }

  /** Writes the changes since the last call, all or none. */
  flush(): void {
    const changes = this.unwritten;
    this.unwritten = [];
    if (changes.length === 0 || !this.database) return;
    try {
      const transaction = this.database.transaction(STORES, "readwrite");
      for (const change of changes) change(transaction);
    } catch {
      // The user has cleared the site's data.
    }
  }

  close(): void {
    this.flush();
    this.database?.close();
  }

  private async read(database: IDBDatabase, hash: string): Promise<void> {
    this.reading.add(hash);
    this.flush();
    const blob = await Promise.resolve()
      .then(() => finished<unknown>(database.transaction("blobs").objectStore("blobs").get(hash)))
      .catch(() => undefined);
    this.reading.delete(hash);
    if (!this.inMemory.has(hash)) {
      if (blob instanceof Uint8Array && this.has(hash)) this.hold(hash, blob);
      else this.remove(hash);
    }
    this.onRead();
  }

  private touch(entry: Entry): void {
    entry.rank = Date.now() + (entry.isManifest ? MANIFEST_BONUS_MS : 0);
    this.unwritten.push((transaction) => transaction.objectStore("entries").put(entry, entry.hash));
  }

  private hold(hash: string, blob: Uint8Array): void {
    for (const oldest of this.database ? this.inMemory.keys() : []) {
      if (this.inMemoryBytes <= IN_MEMORY_BYTES_MAX) break;
      this.letGo(oldest);
    }
    this.inMemory.set(hash, blob);
    this.inMemoryBytes += blob.length;
  }

  private letGo(hash: string): void {
    this.inMemoryBytes -= this.inMemory.get(hash)?.length ?? 0;
    this.inMemory.delete(hash);
  }

  private evict(wanted: number): void {
    const unpinned = [...this.entries.values()].filter(({ pins }) => pins.length === 0);
    for (const { hash } of unpinned.sort((a, b) => a.rank - b.rank)) {
      if (this.room() >= wanted) break;
      this.remove(hash);
    }
  }
}
