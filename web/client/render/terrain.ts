import * as THREE from "three";
import { CHUNK_SIDE, type ChunkMesh, type MeshNode } from "worldhold";
import { BLOCK_FRAGMENT, BLOCK_VERTEX } from "./block-shaders.js";
import { litMaterial, type ShadowCaster, shadowMaterial, type Uniforms } from "./glsl.js";
import { GROUND_FRAGMENT, GROUND_VERTEX } from "./ground-shaders.js";
import type { Palette } from "./palette.js";

export const WORDS_PER_QUAD = 8;
export const WORDS_PER_SMOOTH_QUAD = 12;
/** Two translucent materials in a checkerboard show every face of every voxel. */
const QUADS_MAX = 6 * CHUNK_SIDE ** 3;
const BOUNDS = new THREE.Box3(new THREE.Vector3(), new THREE.Vector3().setScalar(CHUNK_SIDE)).expandByScalar(1);

const [BLOCK_LAYER, GROUND_LAYER] = [1, 3];

function quadIndices(): THREE.BufferAttribute {
  const indices = new Uint32Array(6 * QUADS_MAX);
  for (let corner = 0, at = 0; at < indices.length; corner += 4, at += 6) {
    indices[at] = indices[at + 3] = corner;
    indices[at + 1] = corner + 1;
    indices[at + 2] = indices[at + 4] = corner + 2;
    indices[at + 5] = corner + 3;
  }
  return new THREE.BufferAttribute(indices, 1);
}

/** The nodes' meshes. */
export class Terrain {
  readonly group = new THREE.Group();
  readonly casters: ShadowCaster[];
  private readonly opaque: THREE.RawShaderMaterial;
  private readonly translucent: THREE.RawShaderMaterial;
  private readonly ground: THREE.RawShaderMaterial;
  private readonly indices = quadIndices();
  private readonly nodes = new Map<string, THREE.Mesh[]>();

  constructor(shared: Uniforms, palette: Palette) {
    const uniforms = { ...shared, ...palette.uniforms };
    this.opaque = litMaterial(BLOCK_VERTEX, BLOCK_FRAGMENT, uniforms);
    this.ground = litMaterial(GROUND_VERTEX, GROUND_FRAGMENT, uniforms);
    this.translucent = litMaterial(BLOCK_VERTEX, `#define TRANSLUCENT\n${BLOCK_FRAGMENT}`, uniforms, {
      transparent: true,
      depthWrite: false,
      side: THREE.DoubleSide,
      forceSinglePass: true,
      // From inside a lake, its side against a pane of glass is in the same plane as the pane.
      polygonOffset: true,
      polygonOffsetUnits: -1,
    });
    this.casters = [
      { layer: BLOCK_LAYER, shadow: shadowMaterial(this.opaque) },
      { layer: GROUND_LAYER, shadow: shadowMaterial(this.ground) },
    ];
    this.group.matrixAutoUpdate = false;
  }

  setOrigin(origin: THREE.Vector3): void {
    this.group.matrix.makeTranslation(-origin.x, -origin.y, -origin.z);
    this.group.matrixWorldNeedsUpdate = true;
  }

  setNode(node: MeshNode, mesh: ChunkMesh | undefined): void {
    const key = [node.x, node.y, node.z, node.level].join();
    for (const part of this.nodes.get(key) ?? []) {
      part.removeFromParent();
      // Disposing of a geometry would take the shared indices with it.
      part.geometry.setIndex(null).dispose();
    }
    this.nodes.delete(key);
    if (mesh === undefined) return;
    const parts = [
      this.addPart(node, mesh.opaque, WORDS_PER_QUAD, this.opaque, BLOCK_LAYER),
      this.addPart(node, mesh.smooth, WORDS_PER_SMOOTH_QUAD, this.ground, GROUND_LAYER),
      this.addPart(node, mesh.translucent, WORDS_PER_QUAD, this.translucent),
    ];
    this.nodes.set(key, parts.flat());
  }

  private addPart(
    node: MeshNode,
    vertices: Uint32Array,
    quadWords: number,
    material: THREE.Material,
    shadowLayer?: number,
  ): THREE.Mesh[] {
    if (vertices.length === 0) return [];
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("vertex", new THREE.BufferAttribute(vertices, quadWords / 4));
    geometry.setIndex(this.indices);
    geometry.setDrawRange(0, (6 * vertices.length) / quadWords);
    geometry.boundingSphere = BOUNDS.getBoundingSphere(new THREE.Sphere());
    const part = new THREE.Mesh(geometry, material);
    const cell = 2 ** node.level;
    part.matrixAutoUpdate = false;
    part.matrix
      .makeScale(cell, cell, cell)
      .setPosition(new THREE.Vector3().copy(node).multiplyScalar(cell * CHUNK_SIDE));
    part.matrixWorldNeedsUpdate = true;
    if (shadowLayer !== undefined && node.level === 0) part.layers.enable(shadowLayer);
    this.group.add(part);
    return [part];
  }
}
