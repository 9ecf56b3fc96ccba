import * as THREE from "three";
import type { Material } from "worldhold";
import { type Faces, paintBuiltIn, paintPlain } from "./patterns.js";

export const TILE_SIDE = 32;
const TILE_BYTES = 4 * TILE_SIDE ** 2;
/** The least that every WebGL 2 allows. */
const TILES_MAX = 256;
const TABLE_SIDE = 256;
const PLAIN: Faces<number> = { top: 0, side: 0, bottom: 0 };

/** The bits of a material's finish. */
export const FINISH = { liquid: 1, glowing: 2, living: 4, textured: 8 };
const FINISHES = new Map([
  ["lamp", FINISH.glowing],
  ["grass", FINISH.living],
  ["leaves", FINISH.living],
]);

const tableOf = (bytes: Uint8Array) => new THREE.DataTexture(bytes, TABLE_SIDE, TABLE_SIDE);

/** How each material looks, as tables by id and an array of tiles. Sends "change" when that has changed. */
export class Palette extends EventTarget {
  materials: Material[] = [];
  private readonly colours = new Uint8Array(4 * TABLE_SIDE ** 2).fill(255);
  private readonly looks = new Uint8Array(4 * TABLE_SIDE ** 2);
  private readonly pixels = new Uint8Array(TILES_MAX * TILE_BYTES);
  private readonly tilesByName = new Map<string, Faces<number>>();
  private tileCount = 1;
  private refreshDue = false;

  readonly uniforms = {
    /** Red, green, blue and opacity. */
    colours: { value: tableOf(this.colours) },
    /** The tiles of the top, the sides and the bottom, and the finish. */
    looks: { value: tableOf(this.looks) },
    tiles: { value: new THREE.DataArrayTexture(this.pixels, TILE_SIDE, TILE_SIDE, TILES_MAX) },
  };

  constructor() {
    super();
    const tiles = this.uniforms.tiles.value;
    tiles.colorSpace = THREE.SRGBColorSpace;
    tiles.wrapS = tiles.wrapT = THREE.RepeatWrapping;
    tiles.magFilter = THREE.LinearFilter;
    tiles.minFilter = THREE.LinearMipmapLinearFilter;
    tiles.generateMipmaps = true;
    this.draw(0, paintPlain());
  }

  setMaterials(materials: Material[]): void {
    this.materials = materials;
    for (const material of materials) {
      const faces = this.tilesByName.has(material.name) ? undefined : paintBuiltIn(material);
      if (faces) this.setTexture(material.name, faces);
    }
    this.refreshSoon();
  }

  /**
   * Replaces the texture of the material with this name, whether or not the world has it yet. Images of any size are
   * resampled. False if there is no room for more: the material then keeps its colour.
   */
  setTexture(name: string, faces: Faces<ImageData>): boolean {
    let tiles = this.tilesByName.get(name);
    if (tiles === undefined) {
      if (this.tileCount + 3 > TILES_MAX) return false;
      tiles = { top: this.tileCount++, side: this.tileCount++, bottom: this.tileCount++ };
      this.tilesByName.set(name, tiles);
    }
    for (const face of ["top", "side", "bottom"] as const) this.draw(tiles[face], faces[face]);
    this.refreshSoon();
    return true;
  }

  /** A face as the world shows it in full light. */
  imageOf({ name, rgb, opacity }: Material, face: keyof Faces<unknown>): ImageData {
    const tiles = this.tilesOf(name);
    const start = (tiles ?? PLAIN)[face] * TILE_BYTES;
    const tint = tiles ? [255, 255, 255, 255] : [rgb >> 16, (rgb >> 8) & 255, rgb & 255, opacity];
    const tile = this.pixels.subarray(start, start + TILE_BYTES);
    const tinted = Uint8ClampedArray.from(tile, (value, index) => (value * (tint[index & 3] ?? 0)) / 255);
    return new ImageData(tinted, TILE_SIDE);
  }

  /** A block has one texture, whatever properties follow its name. */
  private tilesOf(name: string): Faces<number> | undefined {
    return this.tilesByName.get(name.replace(/\[.*/, ""));
  }

  private draw(tile: number, { data, width, height }: ImageData): void {
    for (let y = 0; y < TILE_SIDE; y++) {
      for (let x = 0; x < TILE_SIDE; x++) {
        const from = 4 * (Math.floor((y * height) / TILE_SIDE) * width + Math.floor((x * width) / TILE_SIDE));
        this.pixels.set(data.subarray(from, from + 4), tile * TILE_BYTES + 4 * (y * TILE_SIDE + x));
      }
    }
  }

  /** Textures come many at a time, and the tables are filled once for all of them. */
  private refreshSoon(): void {
    if (this.refreshDue) return;
    this.refreshDue = true;
    queueMicrotask(() => {
      this.refreshDue = false;
      for (const { id, name, rgb, opacity, liquid } of this.materials) {
        const tiles = this.tilesOf(name);
        const { top, side, bottom } = tiles ?? PLAIN;
        const finish = (FINISHES.get(name) ?? 0) | (liquid ? FINISH.liquid : 0) | (tiles ? FINISH.textured : 0);
        this.colours.set([rgb >> 16, rgb >> 8, rgb, opacity], 4 * id);
        this.looks.set([top, side, bottom, finish], 4 * id);
      }
      for (const { value } of Object.values(this.uniforms)) value.needsUpdate = true;
      this.dispatchEvent(new Event("change"));
    });
  }
}
