import * as THREE from "three";

/** What every material is told. Positions are relative to the scene's origin, which follows the player. */
export function createUniforms() {
  return {
    seconds: { value: 0 },
    fogMetres: { value: 0 },
    /** The colour of the liquid that the eye is in; its alpha is 0 in the open. */
    submersion: { value: new THREE.Vector4() },
    shadowMap: { value: null as THREE.Texture | null },
    shadowMatrix: { value: new THREE.Matrix4() },
    /** 0 without shadows. */
    shadowTexel: { value: 0 },
  };
}
export type Uniforms = ReturnType<typeof createUniforms>;

/** Towards the sun. */
export const SUN = new THREE.Vector3(-0.62, 0.66, 0.28).normalize();

const PRELUDE = /* glsl */ `
precision highp float;
precision highp int;
precision highp sampler2DArray;
precision highp sampler2DShadow;
uniform mat4 modelMatrix, viewMatrix, projectionMatrix;
uniform vec3 cameraPosition;
uniform float seconds;

float hash(ivec3 cell) {
  uvec3 bits = uvec3(cell) * uvec3(1597334673u, 3812015801u, 2798796415u);
  uint mixed = bits.x ^ bits.y ^ bits.z;
  mixed = (mixed ^ (mixed >> 15)) * 2246822519u;
  return float((mixed ^ (mixed >> 13)) >> 8) / 16777216.0;
}

// From 0 to 1. It repeats after period cells, a power of two, so that moving the origin does not show.
float noise(vec2 at, int period) {
  ivec2 low = ivec2(floor(at)) & (period - 1), high = (low + 1) & (period - 1);
  vec2 part = smoothstep(0.0, 1.0, fract(at));
  return mix(mix(hash(ivec3(low, 1)), hash(ivec3(high.x, low.y, 1)), part.x),
             mix(hash(ivec3(low.x, high.y, 1)), hash(ivec3(high, 1)), part.x), part.y);
}

vec3 linear(vec3 srgb) { return pow(srgb, vec3(2.2)); }
`;

const LIGHT = /* glsl */ `
uniform float fogMetres, shadowTexel;
uniform vec4 submersion;
uniform mat4 shadowMatrix;
uniform sampler2DShadow shadowMap;
out vec4 pixel;

const vec3 SUN = vec3(${SUN.toArray().join(", ")});
const vec3 SUNLIGHT = vec3(1.0, 0.9, 0.72);

vec3 skyTowards(vec3 direction) {
  vec3 sky = mix(vec3(0.62, 0.76, 0.92), vec3(0.11, 0.3, 0.78), 1.0 - exp(-3.2 * max(direction.y, 0.0)));
  return sky + SUNLIGHT * 0.22 * pow(max(dot(direction, SUN), 0.0), 6.0);
}

// From 0 in the shade to 1.
float sunAt(vec3 point, vec3 normal) {
  if (shadowTexel == 0.0) return 1.0;
  vec3 mapped = (shadowMatrix * vec4(point + normal * 0.14, 1.0)).xyz;
  float beyond = smoothstep(0.8, 1.0, max(abs(mapped.x), max(abs(mapped.y), abs(mapped.z))));
  if (beyond == 1.0) return 1.0;
  mapped = mapped * 0.5 + vec3(0.5, 0.5, 0.4999);
  float lit = 0.0;
  for (int tap = 0; tap < 4; ++tap) {
    lit += textureLod(shadowMap, mapped + vec3((vec2(tap & 1, tap >> 1) - 0.5) * shadowTexel, 0.0), 0.0);
  }
  return mix(lit / 4.0, 1.0, beyond);
}

vec3 lightOn(vec3 point, vec3 normal, float openness) {
  vec3 ambient = mix(vec3(0.24, 0.23, 0.21), vec3(0.4, 0.47, 0.6), normal.y * 0.5 + 0.5) * (1.0 + 0.12 * abs(normal.z));
  float facing = dot(normal, SUN);
  float direct = facing > 0.0 ? facing * sunAt(point, normal) : 0.0;
  return ambient * openness + SUNLIGHT * direct * mix(openness, 1.0, 0.45);
}

// From 1 close by towards 0, for patterns that would shimmer or be seen to repeat from afar.
float nearness(vec3 point) { return exp(-distance(point, cameraPosition) / 350.0); }

// Plants are lusher in some places than in others.
vec3 growthAt(vec2 at, vec3 point) {
  return mix(vec3(0.74, 0.88, 0.9), vec3(1.3, 1.06, 0.8), mix(0.5, noise(at / 32.0, 8), nearness(point)));
}

vec3 liquidFog() { return linear(submersion.rgb) * 0.55; }

vec3 throughFog(vec3 colour, vec3 point) {
  vec3 ray = point - cameraPosition;
  float metres = length(ray);
  if (submersion.a > 0.0) return mix(colour * mix(submersion.rgb, vec3(1.0), 0.4), liquidFog(), 1.0 - exp(-metres / 16.0));
  colour = mix(colour, vec3(0.46, 0.62, 0.88), 1.0 - exp(-metres / 7000.0));
  return mix(colour, skyTowards(ray / metres), smoothstep(0.78 * fogMetres, fogMetres + 1.0, metres));
}

// Highlights roll off, and a trace of noise keeps the sky free of bands.
void show(vec3 colour, float alpha) {
  colour = mix(colour, 1.0 - 0.3 * exp((0.7 - colour) / 0.3), step(0.7, colour));
  pixel = vec4(pow(colour, vec3(1.0 / 2.2)) + (hash(ivec3(gl_FragCoord.xy, 0)) - 0.5) / 255.0, alpha);
}
`;

/** Both shaders are given the prelude, and the fragment shader the light too. */
export function litMaterial(
  vertex: string,
  fragment: string,
  uniforms: Record<string, THREE.IUniform>,
  options: THREE.MaterialParameters = {},
): THREE.RawShaderMaterial {
  return new THREE.RawShaderMaterial({
    glslVersion: THREE.GLSL3,
    vertexShader: PRELUDE + vertex,
    fragmentShader: PRELUDE + LIGHT + fragment,
    uniforms,
    ...options,
  });
}

/** The same shape as `material`, for the shadow map. */
export function shadowMaterial(material: THREE.RawShaderMaterial): THREE.RawShaderMaterial {
  return new THREE.RawShaderMaterial({
    glslVersion: THREE.GLSL3,
    vertexShader: material.vertexShader,
    fragmentShader: "void main() {}",
    uniforms: material.uniforms,
    side: THREE.DoubleSide,
    colorWrite: false,
  });
}

/** A part of the scene that casts shadows: the objects on `layer`, drawn with `shadow`. */
export interface ShadowCaster {
  readonly layer: number;
  readonly shadow: THREE.Material;
}
