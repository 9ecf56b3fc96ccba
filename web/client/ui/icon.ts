import type { Material } from "worldhold";
import { type Palette, TILE_SIDE } from "../render/palette.js";
import { element } from "./dom.js";

const SIZE = 96;

/** Each face's place on a unit canvas, as a transform, and how much darker it is. */
const FACES = [
  { face: "top", transform: [0.44, 0.22, -0.44, 0.22, 0.5, 0.02], shade: 0 },
  { face: "side", transform: [0.44, 0.22, 0, 0.52, 0.06, 0.24], shade: 0.16 },
  { face: "side", transform: [0.44, -0.22, 0, 0.52, 0.5, 0.46], shade: 0.36 },
] as const;

function canvasOf(side: number): [HTMLCanvasElement, CanvasRenderingContext2D] {
  const canvas = element("canvas", "icon");
  canvas.width = canvas.height = side;
  // Small and drawn once, so not worth a place on the GPU.
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (context === null) throw new Error("the browser has no 2D canvas");
  return [canvas, context];
}

/** A small cube of the material. */
export function iconOf(material: Material, palette: Palette): HTMLCanvasElement {
  const [icon, pen] = canvasOf(SIZE);
  const [tile, tilePen] = canvasOf(TILE_SIDE);
  for (const { face, transform, shade } of FACES) {
    tilePen.putImageData(palette.imageOf(material, face), 0, 0);
    tilePen.globalCompositeOperation = "source-atop";
    tilePen.fillStyle = `rgb(0 0 0 / ${shade})`;
    tilePen.fillRect(0, 0, TILE_SIDE, TILE_SIDE);
    pen.setTransform(new DOMMatrix(transform.map((part) => part * SIZE)));
    pen.drawImage(tile, 0, 0, 1, 1);
  }
  return icon;
}
