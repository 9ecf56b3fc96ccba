import { chunkKey } from "./chunk-keeper.js";
import type { Client } from "./client.js";
import type { ChunkMesh, Pos } from "./types.js";

export interface MeshStreamOptions {
  /** At most 1,024. Past the server's view range, land is drawn as generated. */
  viewMetres: number;
  /** The mesh replaces the chunk's last one. Undefined: there is nothing to draw for it any more. */
  onMesh(chunk: Pos, mesh: ChunkMesh | undefined): void;
  /** A worker could not be loaded, or has failed. */
  onError?(message: string): void;
  /** By default one less than the cores, from 1 to 4. */
  workers?: number;
}

/** A batch comes back whole, so the chunks on both sides of an edit change in the same frame. */
const BATCH_JOBS_MAX = 48;

interface Lane {
  worker: Worker;
  /** The chunks that it is working on; undefined while it is idle. */
  batch: Pos[] | undefined;
}

/** Keeps the meshes around a player up to date, generating and meshing in workers. For browsers. */
export class MeshStream {
  viewMetres: number;
  private readonly lanes: Lane[];
  /** For each chunk that is being meshed, the batches that hold it, oldest first. */
  private readonly underWay = new Map<string, Pos[][]>();
  private readonly stopListening: () => void;

  constructor(
    private readonly client: Client,
    private readonly options: MeshStreamOptions,
  ) {
    this.viewMetres = options.viewMetres;
    const count = options.workers ?? Math.min(Math.max(navigator.hardwareConcurrency - 1, 1), 4);
    this.lanes = Array.from({ length: count }, () => this.startLane());
    this.stopListening = client.on("update", () => this.feedLanes());
  }

  /** Every chunk within this many metres is meshed or about to be: a place for the fog while the land fills in. */
  meshedMetres(): number {
    return this.client.core.abi.wh_meshed_m(this.client.handle);
  }

  close(): void {
    this.stopListening();
    for (const { worker } of this.lanes) worker.terminate();
  }

  private startLane(): Lane {
    const lane: Lane = {
      worker: new Worker(new URL("./mesh-worker.js", import.meta.url), { type: "module" }),
      batch: [],
    };
    lane.worker.onerror = ({ message }) => this.options.onError?.(message || "a worker could not be loaded");
    lane.worker.onmessage = ({ data }: MessageEvent<ChunkMesh[]>) => {
      const batch = lane.batch ?? [];
      lane.batch = undefined;
      batch.forEach((chunk, index) => this.deliver(chunk, data[index], batch));
      this.feedLanes();
    };
    lane.worker.postMessage(this.client.module);
    return lane;
  }

  /** Workers finish in any order, so a mesh is passed over once a newer one has been delivered or it was dropped. */
  private deliver(chunk: Pos, mesh: ChunkMesh | undefined, batch: Pos[]): void {
    const batches = this.underWay.get(chunkKey(chunk)) ?? [];
    if (batches.splice(0, batches.indexOf(batch) + 1).length === 0) return;
    if (batches.length === 0) this.underWay.delete(chunkKey(chunk));
    this.options.onMesh(chunk, mesh && mesh.opaque.length + mesh.translucent.length > 0 ? mesh : undefined);
  }

  private feedLanes(): void {
    for (const lane of this.lanes) {
      if (lane.batch === undefined && !this.feed(lane)) return;
    }
  }

  /** False if there was nothing to do. */
  private feed(lane: Lane): boolean {
    const { core, handle } = this.client;
    const batch: Pos[] = [];
    const jobs: Uint8Array<ArrayBuffer>[] = [];
    while (jobs.length < BATCH_JOBS_MAX && core.abi.wh_next_mesh_job(handle, this.viewMetres, core.scratch)) {
      const { pos, bytes } = core.fields();
      const [chunk, job] = [pos(), bytes()];
      const key = chunkKey(chunk);
      if (job.length === 0) {
        this.underWay.delete(key);
        this.options.onMesh(chunk, undefined);
      } else {
        this.underWay.set(key, [...(this.underWay.get(key) ?? []), batch]);
        batch.push(chunk);
        jobs.push(job);
      }
    }
    if (jobs.length === 0) return false;
    lane.batch = batch;
    lane.worker.postMessage(jobs, { transfer: jobs.map((job) => job.buffer) });
    return true;
  }
}
