import * as THREE from "three";
import type { Entity } from "worldhold";
import { DYE, figureOf, JOINT, PERSON } from "./figure.js";
import { litMaterial, type ShadowCaster, shadowMaterial, type Uniforms } from "./glsl.js";

const VERTEX = /* glsl */ `
in vec3 position, direction, colour;
in vec2 rig;
in vec4 place; // The feet, and the id.
in vec3 pose;  // Yaw, pitch and speed.
out vec3 point, normal, albedo;

mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }
float trait(int which) { return hash(ivec3(int(place.w), which, 7)); }
vec3 hue(float part) { return 0.5 + 0.5 * cos(6.2832 * (part + vec3(0.0, 0.33, 0.67))); }

vec3 dyed(int dye) {
  if (dye == ${DYE.skin}) return linear(mix(vec3(0.98, 0.82, 0.68), vec3(0.45, 0.29, 0.19), trait(1) * trait(1)));
  if (dye == ${DYE.shirt}) return linear(0.24 + 0.72 * hue(place.w * 0.618));
  if (dye == ${DYE.trousers}) return linear(vec3(0.17, 0.2, 0.28) + 0.16 * hue(trait(2)));
  if (dye == ${DYE.hair}) return linear(mix(vec3(0.14, 0.11, 0.1), vec3(0.85, 0.6, 0.28), trait(3) * trait(3)));
  return vec3(1.0);
}

void main() {
  int joint = int(rig.x);
  float stride = sin(seconds * 11.0 + trait(0) * 6.2832) * min(pose.z / 5.0, 1.0) * 0.8;
  float swing = joint == ${JOINT.body} ? 0.0
      : joint == ${JOINT.head} ? pose.y * 0.7
      : joint == ${JOINT.leftArm} || joint == ${JOINT.rightLeg} ? stride : -stride;
  vec2 pivot = vec2(joint >= ${JOINT.leftLeg} ? 0.7 : joint == ${JOINT.head} ? 1.36 : 1.26, 0.0);
  point = position;
  normal = direction;
  point.yz = pivot + turn(swing) * (point.yz - pivot);
  normal.yz = turn(swing) * normal.yz;
  point.zx = turn(pose.x) * point.zx;
  normal.zx = turn(pose.x) * normal.zx;
  point += place.xyz;
  albedo = colour * dyed(int(rig.y));
  gl_Position = projectionMatrix * viewMatrix * vec4(point, 1.0);
}`;

const FRAGMENT = /* glsl */ `
in vec3 point, normal, albedo;
void main() { show(throughFog(albedo * lightOn(point, normal, 1.25), point), 1.0); }`;

const FLOATS_EACH = 7;

/** Any number of entities of one shape, in one draw call. */
export class Avatars implements ShadowCaster {
  readonly mesh: THREE.Mesh<THREE.InstancedBufferGeometry>;
  readonly layer = 2;
  readonly shadow: THREE.Material;
  private figure = figureOf(PERSON);
  private instances = new THREE.InstancedInterleavedBuffer(new Float32Array(64 * FLOATS_EACH), FLOATS_EACH);

  constructor(uniforms: Uniforms) {
    const material = litMaterial(VERTEX, FRAGMENT, uniforms);
    this.shadow = shadowMaterial(material);
    this.mesh = new THREE.Mesh(new THREE.InstancedBufferGeometry(), material);
    this.mesh.frustumCulled = false;
    this.mesh.layers.enable(this.layer);
    this.setFigure(this.figure);
  }

  /** Replaces the shape, with one such as `figureOf` makes. */
  setFigure(figure: THREE.BufferGeometry): void {
    this.figure = figure;
    this.mesh.geometry.dispose();
    const geometry = (this.mesh.geometry = new THREE.InstancedBufferGeometry());
    geometry.setIndex(figure.index);
    for (const [name, attribute] of Object.entries(figure.attributes)) geometry.setAttribute(name, attribute);
    this.instances.setUsage(THREE.DynamicDrawUsage);
    geometry.setAttribute("place", new THREE.InterleavedBufferAttribute(this.instances, 4, 0));
    geometry.setAttribute("pose", new THREE.InterleavedBufferAttribute(this.instances, 3, 4));
    geometry.instanceCount = 0;
  }

  update(entities: Entity[], origin: THREE.Vector3): void {
    if (entities.length > this.instances.count) {
      const room = new Float32Array(2 * entities.length * FLOATS_EACH);
      this.instances = new THREE.InstancedInterleavedBuffer(room, FLOATS_EACH);
      this.setFigure(this.figure);
    }
    entities.forEach(({ x, y, z, id, yaw, pitch, speed }, index) => {
      this.instances.set([x - origin.x, y - origin.y, z - origin.z, id, yaw, pitch, speed], index * FLOATS_EACH);
    });
    this.instances.needsUpdate = true;
    this.mesh.geometry.instanceCount = entities.length;
  }
}
