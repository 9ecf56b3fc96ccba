import * as THREE from "three";
import { litMaterial, type Uniforms } from "./glsl.js";

const VERTEX = /* glsl */ `
in vec3 position;
out vec3 ray;
void main() {
  ray = vec3(position.x / projectionMatrix[0][0], position.y / projectionMatrix[1][1], -1.0) * mat3(viewMatrix);
  gl_Position = vec4(position.xy, 1.0, 1.0);
}`;

const FRAGMENT = /* glsl */ `
in vec3 ray;

float cloudAt(vec2 at) {
  float sum = 0.0;
  for (float weight = 0.5; weight > 0.02; weight *= 0.5) {
    sum += weight * noise(at, 256);
    at = mat2(1.6, 1.2, -1.2, 1.6) * at + 7.3;
  }
  return sum;
}

void main() {
  vec3 direction = normalize(ray);
  vec3 colour = skyTowards(direction);
  colour += SUNLIGHT * (3.0 * smoothstep(0.9991, 0.9994, dot(direction, SUN)) + pow(max(dot(direction, SUN), 0.0), 300.0));
  if (direction.y > 0.04) {
    vec2 at = direction.xz / (direction.y + 0.16) * 1.7 + vec2(seconds * 0.008 + 3.0, 11.0);
    float thickness = cloudAt(at);
    float shade = clamp(0.5 + (cloudAt(at + SUN.xz * 0.15) - thickness) * 5.0, 0.0, 1.0);
    vec3 cloud = mix(vec3(1.25, 1.2, 1.12), vec3(0.66, 0.73, 0.86), shade * smoothstep(0.54, 0.7, thickness));
    colour = mix(colour, cloud, smoothstep(0.52, 0.64, thickness) * smoothstep(0.04, 0.22, direction.y));
  }
  show(submersion.a > 0.0 ? liquidFog() : colour, 1.0);
}`;

/** One triangle over the whole screen, drawn wherever the land has left a gap. */
export function createSky(uniforms: Uniforms): THREE.Object3D {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.Float32BufferAttribute([-1, -1, 0, 3, -1, 0, -1, 3, 0], 3));
  const sky = new THREE.Mesh(geometry, litMaterial(VERTEX, FRAGMENT, uniforms, { depthWrite: false }));
  sky.frustumCulled = false;
  sky.renderOrder = 1;
  return sky;
}
