import * as THREE from "three";
import { VOXLoader, VOXMesh } from "three/examples/jsm/loaders/VOXLoader.js";
import type { EntityType } from "worldhold";

/** Which joint a part moves with. */
export const JOINT = { body: 0, head: 1, leftArm: 2, rightArm: 3, leftLeg: 4, rightLeg: 5 };
/** Whose colour a part takes: its own, or one that differs from entity to entity. */
export const DYE = { own: 0, skin: 1, shirt: 2, trousers: 3, hair: 4 };

type Triple = [number, number, number];

/** A box in metres, for a figure that stands at the origin and faces -z. */
export interface Part {
  size: Triple;
  centre: Triple;
  joint: number;
  dye: number;
  rgb?: number;
}

/** The geometry that `Avatars` draws. Any other with the same attributes will do as well. */
export function figureOf(parts: Part[]): THREE.BufferGeometry {
  const [position, normal, colour, rig, index]: [number[], number[], number[], number[], number[]] = [
    [],
    [],
    [],
    [],
    [],
  ];
  for (const { size, centre, joint, dye, rgb = 0xffffff } of parts) {
    const box = new THREE.BoxGeometry(...size).translate(...centre);
    const first = position.length / 3;
    index.push(...Array.from(box.getIndex()?.array ?? [], (corner) => first + corner));
    position.push(...box.getAttribute("position").array);
    normal.push(...box.getAttribute("normal").array);
    while (colour.length < position.length) {
      colour.push(...new THREE.Color(rgb).toArray());
      rig.push(joint, dye);
    }
  }
  return new THREE.BufferGeometry()
    .setIndex(index)
    .setAttribute("position", new THREE.Float32BufferAttribute(position, 3))
    .setAttribute("direction", new THREE.Float32BufferAttribute(normal, 3))
    .setAttribute("colour", new THREE.Float32BufferAttribute(colour, 3))
    .setAttribute("rig", new THREE.Float32BufferAttribute(rig, 2));
}

/** The first model of a MagicaVoxel file, as one rigid part of this height. */
export function figureFromVox(file: Uint8Array, metres = 1.8): THREE.BufferGeometry {
  const view = new DataView(file.slice().buffer);
  // The loader insists on version 150, though later ones store their models in the same way.
  view.setUint32(4, 150, true);
  const [model] = new VOXLoader().parse(view.buffer) as ConstructorParameters<typeof VOXMesh>[0][];
  if (model === undefined) throw new Error("it holds no model");
  const shape = new VOXMesh(model).geometry.rotateY(Math.PI).center();
  const scale = metres / (shape.boundingBox?.getSize(new THREE.Vector3()).y ?? 1);
  shape.scale(scale, scale, scale).translate(0, metres / 2, 0);
  const zeros = (size: number) =>
    new THREE.BufferAttribute(new Float32Array(size * shape.getAttribute("position").count), size);
  return new THREE.BufferGeometry()
    .setAttribute("position", shape.getAttribute("position"))
    .setAttribute("direction", shape.getAttribute("normal"))
    .setAttribute("colour", shape.hasAttribute("color") ? shape.getAttribute("color") : zeros(3))
    .setAttribute("rig", zeros(2));
}

function oneSide(side: number, arm: number, leg: number): Part[] {
  return [
    { size: [0.16, 0.36, 0.2], centre: [0.32 * side, 1.13, 0], joint: arm, dye: DYE.shirt },
    { size: [0.14, 0.24, 0.17], centre: [0.32 * side, 0.83, 0], joint: arm, dye: DYE.skin },
    { size: [0.21, 0.58, 0.23], centre: [0.12 * side, 0.41, 0], joint: leg, dye: DYE.trousers },
    { size: [0.22, 0.12, 0.3], centre: [0.12 * side, 0.06, -0.03], joint: leg, dye: DYE.own, rgb: 0x3a302a },
    { size: [0.06, 0.1, 0.02], centre: [0.1 * side, 1.55, -0.22], joint: JOINT.head, dye: DYE.own, rgb: 0x20242c },
  ];
}

export const PERSON: Part[] = [
  { size: [0.48, 0.64, 0.27], centre: [0, 1.01, 0], joint: JOINT.body, dye: DYE.shirt },
  { size: [0.44, 0.36, 0.44], centre: [0, 1.51, 0], joint: JOINT.head, dye: DYE.skin },
  { size: [0.48, 0.14, 0.48], centre: [0, 1.73, 0], joint: JOINT.head, dye: DYE.hair },
  { size: [0.48, 0.24, 0.2], centre: [0, 1.54, 0.14], joint: JOINT.head, dye: DYE.hair },
  ...oneSide(-1, JOINT.leftArm, JOINT.leftLeg),
  ...oneSide(1, JOINT.rightArm, JOINT.rightLeg),
];

/** For an entity type without a model: a box of its size and colour, with eyes to show its front. */
export function placeholderOf({ width, height, rgb }: EntityType): THREE.BufferGeometry {
  const rigid = { joint: JOINT.body, dye: DYE.own };
  const size = Math.min(width, height) / 6;
  const eye = (side: number): Part => ({
    size: [size, size, size / 4],
    centre: [(side * width) / 4, height * 0.7, -width / 2],
    ...rigid,
    rgb: 0x20242c,
  });
  return figureOf([{ size: [width, height, width], centre: [0, height / 2, 0], ...rigid, rgb }, eye(-1), eye(1)]);
}
