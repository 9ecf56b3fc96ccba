import compile from "greedy-mesher";

export const SIDE = 34;
const STRIDES = [1, SIDE * SIDE, SIDE] as const;
const newMask = () => ({ data: new Int32Array(32 * 32), shape: [32, 32], stride: [32, 1], offset: 0 });
const [forwards, backwards] = [newMask(), newMask()];
const quads = new Uint32Array(12 * 32 ** 3);
let [count, faces, plane] = [0, 0, 0];

const merge = compile({
  order: [1, 0],
  append(v0, u0, v1, u1, material) {
    quads[count++] = u0 | (v0 << 5) | ((u1 - u0) << 10) | ((v1 - v0) << 16) | (plane << 22);
    quads[count++] = material;
    faces += (u1 - u0) * (v1 - v0);
  },
});

/** Fills both masks of the plane in front of the voxels from `start`. False if it has no face. */
function findFaces(
  voxels: Uint16Array,
  opacities: Uint8Array,
  start: number,
  across: number,
  alongU: number,
  alongV: number,
): boolean {
  let any = false;
  for (let v = 0; v < 32; v++) {
    for (let u = 0, at = start + v * alongV; u < 32; u++, at += alongU) {
      if (voxels[at] === voxels[at + across]) continue;
      if (!any) for (const { data } of [forwards, backwards]) data.fill(0);
      any = true;
      const back = voxels[at] ?? 0;
      const front = voxels[at + across] ?? 0;
      if (opacities[back] !== 0 && opacities[front] !== 255) forwards.data[32 * v + u] = back;
      if (opacities[front] !== 0 && opacities[back] !== 255) backwards.data[32 * v + u] = front;
    }
  }
  return any;
}

/** Merges a bordered chunk's visible faces a plane at a time, without ambient occlusion. Returns their number. */
export function meshByPeer(voxels: Uint16Array, opacities: Uint8Array): number {
  [count, faces, plane] = [0, 0, 0];
  for (const across of STRIDES) {
    const [alongU = 0, alongV = 0] = STRIDES.filter((stride) => stride !== across).sort((a, b) => a - b);
    for (let layer = 0; layer <= 32; layer++, plane++) {
      if (!findFaces(voxels, opacities, layer * across + alongU + alongV, across, alongU, alongV)) continue;
      if (layer > 0) merge(forwards);
      if (layer < 32) merge(backwards);
    }
  }
  return faces;
}
