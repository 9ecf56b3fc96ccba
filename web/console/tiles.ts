import { request } from "./api";

const PIXELS = 128;
const METRES_MAX = 64;
const KEPT_MAX = 1500;
const WORLD_LIMIT = 2 ** 25;

export interface Area {
  x0: number;
  z0: number;
  x1: number;
  z1: number;
}

interface Tile {
  x: number;
  z: number;
  metres: number;
  image?: ImageBitmap;
  fresh: boolean;
}

/** The map's pictures. They are fetched one at a time, from the middle of the view outwards. */
export class Tiles {
  private readonly tiles = new Map<string, Tile>();
  private wanted: Tile[] = [];
  private fetching = false;

  constructor(private readonly arrived: () => void) {}

  /** Coarser pictures stand in for those that have not come yet. */
  draw(
    area: Area,
    pixelsAMetre: number,
    paint: (image: ImageBitmap, x: number, z: number, side: number) => void,
  ): void {
    const finest = Math.min(METRES_MAX, 2 ** Math.max(0, Math.floor(-Math.log2(pixelsAMetre))));
    this.wanted = [];
    for (let metres = METRES_MAX; metres >= finest; metres /= 2) {
      const side = metres * PIXELS;
      const first = (at: number) => Math.max(-WORLD_LIMIT, Math.floor(at / side) * side);
      for (let z = first(area.z0); z < Math.min(area.z1, WORLD_LIMIT); z += side) {
        for (let x = first(area.x0); x < Math.min(area.x1, WORLD_LIMIT); x += side) {
          const tile = this.tiles.get([x, z, metres].join()) ?? { x, z, metres, fresh: false };
          if (tile.image) paint(tile.image, x, z, side);
          if (metres === finest && !tile.fresh) this.wanted.push(tile);
        }
      }
    }
    const off = ({ x, z, metres }: Tile) =>
      Math.hypot(2 * x + metres * PIXELS - area.x0 - area.x1, 2 * z + metres * PIXELS - area.z0 - area.z1);
    this.wanted.sort((a, b) => Number(Boolean(b.image)) - Number(Boolean(a.image)) || off(b) - off(a));
    void this.fetchNext();
  }

  /** Without a place, all. */
  outdate(x?: number, z?: number): void {
    if (x === undefined || z === undefined) {
      this.tiles.forEach((tile) => (tile.fresh = false));
      return;
    }
    for (let metres = 1; metres <= METRES_MAX; metres *= 2) {
      const corner = (at: number) => Math.floor(at / (metres * PIXELS)) * metres * PIXELS;
      const tile = this.tiles.get([corner(x), corner(z), metres].join());
      if (tile) tile.fresh = false;
    }
  }

  private async fetchNext(): Promise<void> {
    const tile = this.fetching ? undefined : this.wanted.pop();
    if (!tile) return;
    this.fetching = true;
    try {
      const response = await request("GET", "map", {
        x: String(tile.x),
        z: String(tile.z),
        metres: String(tile.metres),
      });
      tile.image = await createImageBitmap(await response.blob());
      tile.fresh = true;
      if (this.tiles.size >= KEPT_MAX) this.tiles.clear();
      this.tiles.set([tile.x, tile.z, tile.metres].join(), tile);
      this.arrived();
    } catch {
      // The next redraw asks again, and the page's header says what is wrong.
    }
    this.fetching = false;
  }
}
