import type { Client } from "./client.js";
import type { ChunkMesh, MeshNode } from "./types.js";

export interface MeshStreamOptions {
  /** How far chunks are drawn; at most 1,024. Without a horizon, those past the server's view range are as generated. */
  viewMetres: number;
  /** How far ever coarser nodes are drawn past the chunks, if the server allows. By default there are none. */
  horizonMetres?: number;
  /** The mesh replaces the node's last one. Undefined: there is nothing to draw for it any more. */
  onMesh(node: MeshNode, mesh: ChunkMesh | undefined): void;
  /** A worker could not be loaded, or has failed. */
  onError?(message: string): void;
  /** By default one less than the cores, from 1 to 4. */
  workers?: number;
}

const BATCH_JOBS = 48;

/** It is shown in one frame, so both sides of an edit change together, and so do a node and those that replace it. */
interface Batch {
  nodes: MeshNode[];
  /** Undefined while a worker has it. */
  meshes?: (ChunkMesh | undefined)[];
}

interface Lane {
  worker: Worker;
  /** What it is working on; undefined while it is idle. */
  batch: Batch | undefined;
}

/** Keeps the meshes around a player up to date, generating and meshing in workers. For browsers. */
export class MeshStream {
  viewMetres: number;
  horizonMetres: number;
  private readonly lanes: Lane[];
  /** Oldest first, which is how they are delivered, though workers finish in any order. */
  private readonly batches: Batch[] = [];
  private readonly stopListening: () => void;

  constructor(
    private readonly client: Client,
    private readonly options: MeshStreamOptions,
  ) {
    this.viewMetres = options.viewMetres;
    this.horizonMetres = options.horizonMetres ?? 0;
    const count = options.workers ?? Math.min(Math.max(navigator.hardwareConcurrency - 1, 1), 4);
    this.lanes = Array.from({ length: count }, () => this.startLane());
    this.stopListening = client.on("update", () => this.feedLanes());
  }

  /** All within this many metres is meshed or about to be: a place for the fog while the land fills in. */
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
      batch: { nodes: [] },
    };
    lane.worker.onerror = ({ message }) => this.options.onError?.(message || "a worker could not be loaded");
    lane.worker.onmessage = ({ data }: MessageEvent<Batch["meshes"]>) => {
      if (lane.batch) lane.batch.meshes = data;
      lane.batch = undefined;
      this.feedLanes();
      this.deliver();
    };
    lane.worker.postMessage(this.client.module);
    return lane;
  }

  private deliver(): void {
    for (let batch = this.batches[0]; batch?.meshes; batch = this.batches[0]) {
      const { nodes, meshes } = batch;
      this.batches.shift();
      nodes.forEach((node, index) => this.options.onMesh(node, meshes[index]));
    }
  }

  private feedLanes(): void {
    this.client.core.abi.wh_set_horizon(this.client.handle, this.horizonMetres);
    for (const lane of this.lanes) {
      if (lane.batch === undefined && !this.feed(lane)) return;
    }
  }

  /** False if there was nothing to do. */
  private feed(lane: Lane): boolean {
    const { core, handle } = this.client;
    const nodes: MeshNode[] = [];
    const jobs: Uint8Array<ArrayBuffer>[] = [];
    let more = false;
    while ((more || jobs.length < BATCH_JOBS) && core.abi.wh_next_mesh_job(handle, this.viewMetres, core.scratch)) {
      const { pos, bytes, u32, bool } = core.fields();
      const at = pos();
      jobs.push(bytes());
      nodes.push({ ...at, level: u32() });
      more = bool();
    }
    if (jobs.length === 0) return false;
    this.batches.push((lane.batch = { nodes }));
    lane.worker.postMessage(jobs, { transfer: jobs.map((job) => job.buffer) });
    return true;
  }
}
