// What sdk/src/wasm/hosted_assets.cpp imports and exports.
import { ed25519 } from "@noble/curves/ed25519";
import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { decompress } from "fzstd";
import type { Core } from "../core.js";
import type { AssetCache } from "./cache.js";

type Pointer = number;

export interface AssetsAbi {
  assets_open(source: Pointer, key: Pointer, seed: number): void;
  assets_request(request: number, name: Pointer, urgency: number, rank: number): number;
  assets_zone(request: number, zone: Pointer, pin: number): number;
  assets_unpin(zone: Pointer): void;
  assets_prioritise(job: number, urgency: number, rank: number): void;
  assets_cancel(job: number): void;
  assets_progress(job: number): Pointer;
  assets_download_rest(bytesPerSecond: number): void;
  assets_refresh(version: number): void;
  assets_version(): number;
  assets_reply(transfer: number, status: number, offset: number, retryAfterSeconds: number): void;
  assets_data(transfer: number, bytes: Pointer, size: number): void;
  assets_end(transfer: number, failure: Pointer): void;
  assets_cache_ready(): void;
  assets_pump(): number;
}

const HASH_BYTES = 20;

function succeeds(attempt: () => boolean): boolean {
  try {
    return attempt();
  } catch {
    return false;
  }
}

export function algorithmImports(core: () => Core) {
  const at = (pointer: Pointer, size: number) => core().bytesAt(pointer, size);
  return {
    hash: (bytes: Pointer, size: number, hash: Pointer) =>
      at(hash, HASH_BYTES).set(sha256(at(bytes, size)).subarray(0, HASH_BYTES)),
    verify: (key: Pointer, message: Pointer, size: number, signature: Pointer) =>
      succeeds(() => ed25519.verify(at(signature, 64), at(message, size), at(key, 32), { zip215: false })),
    // Given a place for the result, it takes no more memory than that. The hash tells whether it is right.
    decompress: (frame: Pointer, frameSize: number, plain: Pointer, plainSize: number) =>
      succeeds(() => {
        at(plain, plainSize).set(decompress(core().copy(frame, frameSize), new Uint8Array(plainSize)));
        return true;
      }),
  };
}

export function cacheImports(core: () => Core, cache: AssetCache) {
  const keyAt = (hash: Pointer) => bytesToHex(core().bytesAt(hash, HASH_BYTES));
  let offered: Uint8Array = new Uint8Array();
  const offer = (found: Uint8Array | "later" | undefined) =>
    found === undefined ? -1 : found === "later" ? -2 : (offered = found).length;
  return {
    contains: (hash: Pointer) => cache.has(keyAt(hash)),
    get: (hash: Pointer) => offer(cache.get(keyAt(hash))),
    recall: (name: Pointer) => offer(cache.recall(core().text(name))),
    take: (to: Pointer) => core().bytesAt(to, offered.length).set(offered),
    put: (hash: Pointer, isManifest: number, bytes: Pointer, size: number) =>
      cache.put(keyAt(hash), isManifest !== 0, core().copy(bytes, size)),
    remove: (hash: Pointer) => cache.remove(keyAt(hash)),
    room: () => cache.room(),
    pin: (group: Pointer, version: number, hash: Pointer) => cache.pin(core().text(group), version, keyAt(hash)),
    release: (group: Pointer, version: number) => cache.release(core().text(group), version),
    remember: (name: Pointer, bytes: Pointer, size: number) =>
      cache.remember(core().text(name), core().copy(bytes, size)),
  };
}
