// Runs in a worker: the first message is the WebAssembly module, and each later one a batch of mesh jobs.
import { Core } from "./core.js";
import type { ChunkMesh } from "./types.js";

const QUAD_BYTES = 32;
const SMOOTH_QUAD_BYTES = 48;

function mesh(core: Core, mesher: number, job: Uint8Array): ChunkMesh | undefined {
  if (job.length === 0) return undefined;
  if (!core.withBytes(job, (at, size) => core.abi.wh_mesher_run(mesher, at, size, core.scratch))) {
    throw new Error("a mesh job is damaged");
  }
  const { u32 } = core.fields();
  const [vertices, opaqueBytes, translucentBytes] = [u32(), u32() * QUAD_BYTES, u32() * QUAD_BYTES];
  const [smoothVertices, smoothBytes] = [u32(), u32() * SMOOTH_QUAD_BYTES];
  if (opaqueBytes + translucentBytes + smoothBytes === 0) return undefined;
  return {
    opaque: new Uint32Array(core.copy(vertices, opaqueBytes).buffer),
    translucent: new Uint32Array(core.copy(vertices + opaqueBytes, translucentBytes).buffer),
    smooth: new Uint32Array(core.copy(smoothVertices, smoothBytes).buffer),
  };
}

onmessage = ({ data: module }: MessageEvent<WebAssembly.Module>) => {
  Core.start(module).then((core) => {
    const mesher = core.abi.wh_mesher_create();
    onmessage = ({ data: jobs }: MessageEvent<Uint8Array[]>) => {
      const meshes = jobs.map((job) => mesh(core, mesher, job));
      postMessage(meshes, {
        transfer: meshes.flatMap((each) =>
          each ? [each.opaque.buffer, each.translucent.buffer, each.smooth.buffer] : [],
        ),
      });
    };
    // An answer to no jobs asks for the first ones.
    postMessage([]);
  }, reportError);
};
