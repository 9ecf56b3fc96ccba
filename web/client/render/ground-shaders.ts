import { FINISH } from "./palette.js";

export const GROUND_VERTEX = /* glsl */ `
in uvec3 vertex;
out vec3 point, normal;
out vec4 shares;
flat out ivec4 materials;

void main() {
  vec3 cells = vec3(vertex.x & 65535u, vertex.x >> 16, vertex.y & 65535u) / 1024.0 - 4.0;
  point = modelMatrix[3].xyz + modelMatrix[0].x * cells;
  vec2 folded = vec2(ivec2(vertex.y << 8, vertex.y) >> 24) / 127.0;
  normal = vec3(folded.x, 1.0 - abs(folded.x) - abs(folded.y), folded.y);
  if (normal.y < 0.0) normal.xz = (1.0 - abs(folded.yx)) * sign(folded);
  normal = normalize(normal);
  materials = ivec4(uvec4(vertex.z) >> uvec4(0, 8, 16, 24) & 255u);
  shares = vec4(equal(ivec4(gl_VertexID & 3), ivec4(0, 1, 2, 3)));
  gl_Position = projectionMatrix * viewMatrix * vec4(point, 1.0);
}`;

export const GROUND_FRAGMENT = /* glsl */ `
uniform sampler2D colours, looks;
uniform sampler2DArray tiles;
in vec3 point, normal;
in vec4 shares;
flat in ivec4 materials;

// The material's top, cast along each axis as far as the ground faces that way.
vec3 albedoOf(int material, vec3 axes, vec3 alongX, vec3 alongY) {
  vec4 look = round(texelFetch(looks, ivec2(material, 0), 0) * 255.0);
  vec3 albedo = axes.x * textureGrad(tiles, vec3(point.zy, look.x), alongX.zy, alongY.zy).rgb +
                axes.y * textureGrad(tiles, vec3(point.xz, look.x), alongX.xz, alongY.xz).rgb +
                axes.z * textureGrad(tiles, vec3(point.xy, look.x), alongX.xy, alongY.xy).rgb;
  int finish = int(look.w);
  if ((finish & ${FINISH.textured}) == 0) albedo *= linear(texelFetch(colours, ivec2(material, 0), 0).rgb);
  return (finish & ${FINISH.living}) != 0 ? albedo * growthAt(point.xz, point) : albedo;
}

void main() {
  vec3 facing = normalize(normal), axes = pow(abs(facing), vec3(8.0)), alongX = dFdx(point), alongY = dFdy(point);
  axes /= axes.x + axes.y + axes.z;
  vec3 albedo = albedoOf(materials.x, axes, alongX, alongY), first = albedo;
  vec4 weights = clamp(shares, 0.0, 1.0);
  for (int other = 1; other < 4; ++other) {
    if (materials[other] != materials.x) albedo += (albedoOf(materials[other], axes, alongX, alongY) - first) * weights[other];
  }
  float tone = (noise((point.xz + point.y) * 0.5, 128) - 0.5) * 0.25 * nearness(point);
  show(throughFog(max(albedo, 0.0) * (1.0 + tone) * lightOn(point + facing * 0.15, facing, 1.0), point), 1.0);
}`;
