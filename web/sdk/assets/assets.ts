import { hexToBytes } from "@noble/hashes/utils";
import { Core } from "../core.js";
import { Emitter } from "../emitter.js";
import { compiledModule } from "../module.js";
import { AssetCache } from "./cache.js";
import { algorithmImports, type AssetsAbi, cacheImports } from "./host.js";
import { transfer } from "./transfer.js";

const URGENCIES = ["blocking", "soon", "ahead", "idle"] as const;

export interface AssetsOptions {
  /** Of the published folder. */
  url: string;
  /** As a client's "assets" event or `assets publish` gives it. Without it, the first key that is seen is trusted. */
  key?: Uint8Array | string;
  /** 1 GiB without it. */
  cacheBytesMax?: number;
}

export interface Priority {
  urgency?: (typeof URGENCIES)[number];
  /** Within an urgency the least goes first, so a distance serves. */
  rank?: number;
}

export interface Progress {
  assetsDone: number;
  assetsTotal: number;
  bytesDone: number;
  bytesTotal: number;
}

export interface AssetRequest {
  /** The asset once it has arrived, and until then the placeholder. Empty for a zone. */
  readonly bytes: Uint8Array;
  /** Rejects with the cause, also after `cancel`. */
  readonly done: Promise<Uint8Array>;
  progress(): Progress;
  setPriority(priority: Priority): void;
  cancel(): void;
}

type End = (outcome: Uint8Array | Error, progress?: Progress) => void;

/** Streams assets, and runs by itself. Its "version" event tells of each version that it has moved to. */
export class Assets extends Emitter<{ version: number }> {
  private readonly abi: AssetsAbi;
  private readonly transfers = new Map<number, AbortController>();
  private readonly waiting = new Map<number, End>();
  private lastRequest = 0;
  private version = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private pumpDue = false;
  private closed = false;

  private constructor(
    private readonly core: Core,
    private readonly cache: AssetCache,
    private readonly url: string,
  ) {
    super();
    this.abi = core.abi as unknown as AssetsAbi;
  }

  /** Needs no network. */
  static async open({ url, key, cacheBytesMax = 1 << 30 }: AssetsOptions): Promise<Assets> {
    const keyBytes = typeof key === "string" ? hexToBytes(key.trim()) : key;
    if (keyBytes && keyBytes.length !== 32) throw new Error("a public key takes 32 bytes, or 64 hexadecimal digits");
    const cache = await AssetCache.open(cacheBytesMax, () => assets.call(() => assets.abi.assets_cache_ready()));
    const imports = {
      ...algorithmImports(() => core),
      ...cacheImports(() => core, cache),
      start: (id: number, path: number, offset: number, size: number) =>
        assets.start(id, core.text(path), offset, size),
      abort: (id: number) => assets.transfers.get(id)?.abort(),
      done: (request: number, error: number, bytes: number, size: number, progress: number) =>
        assets.waiting.get(request)?.(
          error ? new Error(core.text(error)) : core.copy(bytes, size),
          assets.progressAt(progress),
        ),
    };
    const core: Core = await Core.start(await compiledModule(), { assets: imports });
    const assets: Assets = new Assets(core, cache, url.replace(/\/*$/, "/"));
    core.withCopies((lend) =>
      assets.abi.assets_open(lend(assets.url), keyBytes ? lend(keyBytes) : 0, Math.random() * 2 ** 31),
    );
    assets.pumpSoon();
    return assets;
  }

  /** Overtakes all that is queued. */
  load(name: string): Promise<Uint8Array> {
    return this.request(name, { urgency: "blocking" }).done;
  }

  request(
    name: string,
    { urgency = "soon", rank = 0, placeholder }: Priority & { placeholder?: Uint8Array } = {},
  ): AssetRequest {
    return this.begin(
      name,
      (request, at) => this.abi.assets_request(request, at, URGENCIES.indexOf(urgency), rank),
      placeholder,
    );
  }

  /** Prefetches a zone and then its neighbours, in place of the zone before. */
  enterZone(zone: string): AssetRequest {
    return this.begin(zone, (request, at) => this.abi.assets_zone(request, at, 0));
  }

  /** Keeps a zone for offline use, and up to date, in later visits too. */
  pin(zone: string): AssetRequest {
    return this.begin(zone, (request, at) => this.abi.assets_zone(request, at, 1));
  }

  unpin(zone: string): void {
    this.call(() => this.core.withText(zone, (at) => this.abi.assets_unpin(at)));
  }

  /** Downloads all the rest in idle time, until the cache is full. 0 stops that. */
  downloadRest(bytesPerSecond: number): void {
    this.call(() => this.abi.assets_download_rest(bytesPerSecond));
  }

  /** Looks for a new version, and insists on this one or a later one. */
  refresh(version = 0): void {
    this.call(() => this.abi.assets_refresh(version));
  }

  /** Fails the requests that are at work. */
  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    for (const controller of this.transfers.values()) controller.abort();
    for (const end of this.waiting.values()) end(new Error("the assets were closed"));
    this.cache.close();
  }

  private begin(
    name: string,
    start: (request: number, name: number) => number,
    placeholder?: Uint8Array,
  ): AssetRequest {
    if (this.closed) throw new Error("the assets were closed");
    const id = ++this.lastRequest;
    let bytes = placeholder ?? new Uint8Array();
    let final: Progress | undefined;
    const done = new Promise<Uint8Array>((resolve, reject) => {
      this.waiting.set(id, (outcome, progress) => {
        this.waiting.delete(id);
        final = progress;
        if (outcome instanceof Error) reject(outcome);
        else resolve((bytes = outcome));
      });
    });
    // A caller that only looks at `bytes` has not forgotten to handle a failure.
    done.catch(() => undefined);
    const job = this.core.withText(name, (at) => start(id, at));
    this.pumpSoon();
    return {
      get bytes() {
        return bytes;
      },
      done,
      progress: () => final ?? this.progressAt(this.abi.assets_progress(job)),
      setPriority: ({ urgency = "soon", rank = 0 }) =>
        this.call(() => this.abi.assets_prioritise(job, URGENCIES.indexOf(urgency), rank)),
      cancel: () => {
        this.call(() => this.abi.assets_cancel(job));
        this.waiting.get(id)?.(new Error("the request was cancelled"));
      },
    };
  }

  private progressAt(pointer: number): Progress {
    const { f64 } = this.core.fields(pointer);
    return { assetsDone: f64(), assetsTotal: f64(), bytesDone: f64(), bytesTotal: f64() };
  }

  private start(id: number, path: string, offset: number, size: number): void {
    const { abi, core } = this;
    const controller = new AbortController();
    this.transfers.set(id, controller);
    void transfer(this.url + path, offset, size, controller.signal, {
      reply: (status, start, retryAfter) => this.call(() => abi.assets_reply(id, status, start, retryAfter)),
      data: (bytes) => this.call(() => core.withBytes(bytes, (at, length) => abi.assets_data(id, at, length))),
      end: (failure) => this.call(() => core.withText(failure, (at) => abi.assets_end(id, at))),
    }).then(() => this.transfers.delete(id));
  }

  private call(action: () => void): void {
    if (this.closed) return;
    action();
    this.pumpSoon();
  }

  /** Requests that are made together are planned together. */
  private pumpSoon(): void {
    if (this.pumpDue) return;
    this.pumpDue = true;
    queueMicrotask(() => {
      this.pumpDue = false;
      if (this.closed) return;
      clearTimeout(this.timer);
      const wait = this.abi.assets_pump();
      if (wait >= 0) this.timer = setTimeout(() => this.pumpSoon(), wait);
      this.cache.flush();
      if (this.abi.assets_version() !== this.version) this.emit("version", (this.version = this.abi.assets_version()));
    });
  }
}
