// The built-in materials' textures, painted from their colours.
import type { Material } from "worldhold";

export interface Faces<T> {
  top: T;
  side: T;
  bottom: T;
}

/** Red, green, blue and alpha, from 0 to 255. */
type Colour = [number, number, number, number];
/** x runs right and y down, from 0 to 15. */
type Pattern = (x: number, y: number, rgb: number) => Colour;

const SIDE = 16;
const SOIL = 0x8a6544;

function random(x: number, y: number, seed: number): number {
  let bits = Math.imul(x, 0x27d4eb2d) ^ Math.imul(y, 0x165667b1) ^ Math.imul(seed + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return ((Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 8) / 2 ** 24) * 2 - 1;
}

function shade(rgb: number, by: number, alpha = 255): Colour {
  return [(rgb >> 16) * (1 + by), ((rgb >> 8) & 255) * (1 + by), (rgb & 255) * (1 + by), alpha];
}

const atEdge = (x: number, y: number) => Math.min(x, y) === 0 || Math.max(x, y) === SIDE - 1;

/** Fine grain over coarser blotches. */
const speckled =
  (fine: number, coarse: number): Pattern =>
  (x, y, rgb) =>
    shade(rgb, fine * random(x, y, 1) + coarse * random(x >> 1, y >> 1, 2) - (atEdge(x, y) ? 0.025 : 0));

const soil = speckled(0.07, 0.08);
const turf = speckled(0.05, 0.035);
const turfEdge: Pattern = (x, y, rgb) => {
  const depth = 6.5 + 1.6 * random(x, 0, 3);
  return y < depth ? turf(x, y, rgb) : y < depth + 1 ? shade(SOIL, -0.2) : soil(x, y, SOIL);
};

const rock: Pattern = (x, y, rgb) =>
  shade(rgb, 0.03 * random(x, y, 4) + 0.07 * random(((x + 3 * y) & 15) >> 2, y >> 1, 5));
const bark: Pattern = (x, y, rgb) => shade(rgb, 0.17 * random(x, 0, 6) + 0.09 * random(x, (y + 5 * x) >> 2, 7));
const rings: Pattern = (x, y, rgb) => {
  const ring = Math.floor(Math.max(Math.abs(x - 7.5), Math.abs(y - 7.5)));
  return ring === 7 ? bark(x, y, rgb) : shade(rgb, 0.62 + 0.14 * (ring & 1) + 0.04 * random(x, y, 8));
};

/** Rows four pixels high, of pieces `length` long, each row set off by half a piece. */
const coursed =
  (length: number, joint: (rgb: number) => Colour): Pattern =>
  (x, y, rgb) => {
    const along = (x + 3 + ((y >> 2) & 1) * (length / 2)) & 15;
    if ((y & 3) === 3 || along % length === 0) return joint(rgb);
    return shade(rgb, 0.08 * random(Math.floor(along / length), y >> 2, 9) + 0.04 * random(along >> 2, y, 10));
  };

const cobbles: Pattern = (x, y, rgb) => {
  const gap = (a: number, b: number) => Math.min(Math.abs(a - b), SIDE - Math.abs(a - b));
  const [nearest, next] = Array.from({ length: 9 }, (_, stone) => {
    const middle = (cell: number, seed: number) => ((cell + 0.5 + 0.35 * random(stone, 0, seed)) * SIDE) / 3;
    return { stone, distance: Math.hypot(gap(x, middle(stone % 3, 11)), gap(y, middle(Math.floor(stone / 3), 12))) };
  }).sort((a, b) => a.distance - b.distance);
  if (!nearest || !next || next.distance - nearest.distance < 0.9) return shade(rgb, -0.28);
  return shade(rgb, 0.22 + 0.13 * random(nearest.stone, 0, 13) - 0.04 * nearest.distance + 0.03 * random(x, y, 14));
};

const pane: Pattern = (x, y, rgb) => {
  const glint = (x + y === 7 && x > 1 && x < 6) || (x + y === 21 && x > 9 && x < 13);
  return shade(rgb, glint ? 0.1 : 0, atEdge(x, y) ? 230 : glint ? 170 : 50);
};
const lantern: Pattern = (x, y, rgb) =>
  shade(rgb, atEdge(x, y) ? -0.42 : 0.25 - 0.04 * Math.hypot(x - 7.5, y - 7.5) + 0.03 * random(x, y, 15));

const all = (pattern: Pattern): Faces<Pattern> => ({ top: pattern, side: pattern, bottom: pattern });

const PATTERNS = new Map<string, Faces<Pattern>>([
  ["stone", all(rock)],
  ["dirt", all(soil)],
  ["grass", { top: turf, side: turfEdge, bottom: (x, y) => soil(x, y, SOIL) }],
  ["sand", all(speckled(0.035, 0.015))],
  ["wood", { top: rings, side: bark, bottom: rings }],
  ["leaves", all(speckled(0.16, 0.14))],
  ["gravel", all(speckled(0.08, 0.17))],
  ["snow", all(speckled(0.012, 0.012))],
  ["planks", all(coursed(16, (rgb) => shade(rgb, -0.26)))],
  ["brick", all(coursed(8, () => shade(0xc4b6a6, 0)))],
  ["glass", all(pane)],
  ["cobble", all(cobbles)],
  ["clay", all(speckled(0.015, 0.03))],
  ["lamp", all(lantern)],
]);

function paint(pattern: Pattern, rgb: number): ImageData {
  const image = new ImageData(SIDE, SIDE);
  for (let y = 0; y < SIDE; y++) {
    for (let x = 0; x < SIDE; x++) image.data.set(pattern(x, y, rgb), 4 * (y * SIDE + x));
  }
  return image;
}

/** Nearly white, to be tinted by the colour of a material that has no texture. */
export const paintPlain = (): ImageData => paint(speckled(0.012, 0.008), 0xf8f8f8);

export function paintBuiltIn({ name, rgb }: Material): Faces<ImageData> | undefined {
  const faces = PATTERNS.get(name);
  return faces && { top: paint(faces.top, rgb), side: paint(faces.side, rgb), bottom: paint(faces.bottom, rgb) };
}
