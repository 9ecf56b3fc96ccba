import { FINISH, TILE_SIDE } from "./palette.js";

export const BLOCK_VERTEX = /* glsl */ `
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
  point = surface = modelMatrix[3].xyz + modelMatrix[0].x * vec3(uvec3(vertex.x, vertex.x >> 8, vertex.x >> 16) & 255u);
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

export const BLOCK_FRAGMENT = /* glsl */ `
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
    albedo.rgb *= growthAt(vec2(voxel.xz), point);
    tone *= 1.6;
  }
  vec3 light = (finish & ${FINISH.glowing}) != 0 ? vec3(1.5) : lightOn(point, normal, openness * openness);
  show(throughFog(albedo.rgb * (1.0 + tone * nearness(point)) * light, point), albedo.a);
}`;
