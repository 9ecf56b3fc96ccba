import * as THREE from "three";
import { CHUNK_SIDE, type ChunkMesh, type Pos } from "worldhold";
import { litMaterial, type ShadowCaster, shadowMaterial, type Uniforms } from "./glsl.js";
import { FINISH, type Palette, TILE_SIDE } from "./palette.js";

const VERTEX = /* glsl */ `
uniform sampler2D colours, looks;
in uvec2 vertex;
// Outside the quad, where multisampling would otherwise look, lies another voxel.
centroid out vec3 point;
out vec3 surface, normal;
out vec4 tint;
out vec2 look;
out float openness;

void main() {
  uint face = vertex.x >> 24;
  normal = vec3(equal(uvec3(face >> 1), uvec3(0, 1, 2))) * (float(face & 1u) * 2.0 - 1.0);
  point = surface = modelMatrix[3].xyz + vec3(uvec3(vertex.x, vertex.x >> 8, vertex.x >> 16) & 255u);
  openness = 1.0 - 0.2 * float((vertex.y >> 16) & 3u);

  ivec2 entry = ivec2(uvec2(vertex.y, vertex.y >> 8) & 255u);
  vec4 colour = texelFetch(colours, entry, 0);
  vec4 tiles = round(texelFetch(looks, entry, 0) * 255.0);
  look = vec2(face == 3u ? tiles.x : face == 2u ? tiles.z : tiles.y, tiles.w);
  tint = (int(tiles.w) & ${FINISH.textured}) != 0 ? vec4(1.0) : vec4(linear(colour.rgb), colour.a);

  // Merged quads meet in T-junctions, which let specks of sky through unless the quads overlap by a hair.
  vec3 outwards = (vec3((uvec3(vertex.y) >> uvec3(24, 25, 26)) & 1u) * 2.0 - 1.0) * (1.0 - abs(normal));
  float hair = colour.a == 1.0 ? 0.00008 * distance(point, cameraPosition) * -projectionMatrix[2][3] : 0.0;
  gl_Position = projectionMatrix * viewMatrix * vec4(point + outwards * hair, 1.0);
}`;

const FRAGMENT = /* glsl */ `
uniform sampler2DArray tiles;
centroid in vec3 point;
in vec3 surface, normal;
in vec4 tint;
in vec2 look;
in float openness;

// Crisp texels, whose edges are still smoothed over one pixel.
vec4 sampleTile() {
  vec2 at = abs(normal.y) > 0.5 ? surface.xz : vec2(abs(normal.x) > 0.5 ? surface.z : surface.x, -surface.y);
  vec2 texel = at * ${TILE_SIDE}.0, seam = round(texel);
  texel = seam + clamp((texel - seam) / max(fwidth(texel), 1e-4), -0.5, 0.5);
  return textureGrad(tiles, vec3(texel / ${TILE_SIDE}.0, round(look.x)), dFdx(at) * 0.7, dFdy(at) * 0.7);
}

float waveAt(vec2 at) {
  return noise(at * 0.5 + seconds * vec2(0.3, 0.17), 128) + 0.5 * noise(at * 1.5 - seconds * vec2(0.25, 0.5), 128);
}

void showLiquid() {
  vec3 ray = point - cameraPosition;
  vec3 view = normalize(ray);
  float wave = waveAt(point.xz);
  vec2 slope = vec2(waveAt(point.xz + vec2(0.1, 0.0)), waveAt(point.xz + vec2(0.0, 0.1))) - wave;
  vec3 rippled = normalize(normal - vec3(slope.x, 0.0, slope.y) * 1.3 / (1.0 + length(ray) / 70.0));
  vec3 mirrored = reflect(view, rippled);
  float mirror = 0.03 + 0.75 * pow(1.0 - abs(dot(view, rippled)), 5.0);
  float glitter = 2.0 * pow(max(dot(mirrored, SUN), 0.0), 180.0) * sunAt(point, normal);
  vec3 depths = tint.rgb * vec3(0.55, 0.9, 0.8) * lightOn(point, normal, 1.0) * (0.72 + 0.14 * wave);
  vec3 colour = mix(depths, skyTowards(abs(mirrored)), mirror) + SUNLIGHT * glitter;
  show(throughFog(colour, point), min(mix(tint.a, 1.0, mirror + length(ray) / 400.0 + glitter), 1.0));
}

void main() {
  int finish = int(round(look.y));
  vec4 albedo = sampleTile() * tint;
#ifdef TRANSLUCENT
  if ((finish & ${FINISH.liquid}) != 0) {
    showLiquid();
    return;
  }
#else
  albedo.a = 1.0;
#endif
  // Seen from above, steps of one colour would melt into each other without a tone for each voxel and each level.
  ivec3 voxel = ivec3(floor(point - normal * 0.5)) & 255;
  float tone = (hash(voxel) - 0.5) * 0.1 + (float(voxel.y & 1) - 0.5) * 0.09 * normal.y;
  if ((finish & ${FINISH.living}) != 0) {
    albedo.rgb *= mix(vec3(0.74, 0.88, 0.9), vec3(1.3, 1.06, 0.8), noise(vec2(voxel.xz) / 32.0, 8));
    tone *= 1.6;
  }
  vec3 light = (finish & ${FINISH.glowing}) != 0 ? vec3(1.5) : lightOn(point, normal, openness * openness);
  show(throughFog(albedo.rgb * (1.0 + tone) * light, point), albedo.a);
}`;

const WORDS_PER_QUAD = 8;
/** Two translucent materials in a checkerboard show every face of every voxel. */
const QUADS_MAX = 6 * CHUNK_SIDE ** 3;
const BOUNDS = new THREE.Box3(new THREE.Vector3(), new THREE.Vector3().setScalar(CHUNK_SIDE));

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

/** The chunks' meshes. */
export class Terrain implements ShadowCaster {
  readonly group = new THREE.Group();
  readonly layer = 1;
  readonly shadow: THREE.Material;
  private readonly opaque: THREE.RawShaderMaterial;
  private readonly translucent: THREE.RawShaderMaterial;
  private readonly indices = quadIndices();
  private readonly chunks = new Map<string, THREE.Mesh[]>();

  constructor(shared: Uniforms, palette: Palette) {
    const uniforms = { ...shared, ...palette.uniforms };
    this.opaque = litMaterial(VERTEX, FRAGMENT, uniforms);
    this.translucent = litMaterial(VERTEX, `#define TRANSLUCENT\n${FRAGMENT}`, uniforms, {
      transparent: true,
      depthWrite: false,
      side: THREE.DoubleSide,
      forceSinglePass: true,
      // From inside a lake, its side against a pane of glass is in the same plane as the pane.
      polygonOffset: true,
      polygonOffsetUnits: -1,
    });
    this.shadow = shadowMaterial(this.opaque);
    this.group.matrixAutoUpdate = false;
  }

  setOrigin(origin: THREE.Vector3): void {
    this.group.matrix.makeTranslation(-origin.x, -origin.y, -origin.z);
    this.group.matrixWorldNeedsUpdate = true;
  }

  setChunk(chunk: Pos, mesh: ChunkMesh | undefined): void {
    const key = [chunk.x, chunk.y, chunk.z].join();
    for (const part of this.chunks.get(key) ?? []) {
      part.removeFromParent();
      // Disposing of a geometry would take the shared indices with it.
      part.geometry.setIndex(null).dispose();
    }
    this.chunks.delete(key);
    if (mesh === undefined) return;
    const parts = [
      this.addPart(chunk, mesh.opaque, this.opaque),
      this.addPart(chunk, mesh.translucent, this.translucent),
    ];
    this.chunks.set(key, parts.flat());
  }

  private addPart(chunk: Pos, vertices: Uint32Array, material: THREE.Material): THREE.Mesh[] {
    if (vertices.length === 0) return [];
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("vertex", new THREE.BufferAttribute(vertices, 2));
    geometry.setIndex(this.indices);
    geometry.setDrawRange(0, (6 * vertices.length) / WORDS_PER_QUAD);
    geometry.boundingSphere = BOUNDS.getBoundingSphere(new THREE.Sphere());
    const part = new THREE.Mesh(geometry, material);
    part.matrixAutoUpdate = false;
    part.matrix.makeTranslation(chunk.x * CHUNK_SIDE, chunk.y * CHUNK_SIDE, chunk.z * CHUNK_SIDE);
    part.matrixWorldNeedsUpdate = true;
    if (material === this.opaque) part.layers.enable(this.layer);
    this.group.add(part);
    return [part];
  }
}
