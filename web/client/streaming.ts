import { type AssetRequest, Assets, CHUNK_SIDE, type ChunkMesh, type Client, type MeshNode } from "worldhold";
import { figureFromVox } from "./render/figure.js";
import { TILE_SIDE } from "./render/palette.js";
import { WORDS_PER_QUAD, WORDS_PER_SMOOTH_QUAD } from "./render/terrain.js";
import type { View } from "./render/view.js";

interface Wanted {
  metres: number;
  use: (bytes: Uint8Array) => void | Promise<void>;
  request?: AssetRequest;
}

async function pixelsOf(png: Uint8Array): Promise<ImageData> {
  const image = await createImageBitmap(new Blob([png]));
  const pen = new OffscreenCanvas(TILE_SIDE, TILE_SIDE).getContext("2d");
  if (pen === null) throw new Error("the browser has no 2D canvas");
  pen.imageSmoothingEnabled = image.width > TILE_SIDE;
  pen.drawImage(image, 0, 0, TILE_SIDE, TILE_SIDE);
  return pen.getImageData(0, 0, TILE_SIDE, TILE_SIDE);
}

/** Fetches the textures and models of what has come into view, nearest first, and again with each new version. */
export class Streaming {
  private readonly wanted = new Map<string, Wanted>();
  private assets: Assets | undefined;
  private source = "";

  constructor(
    private readonly client: Client,
    private readonly view: View,
  ) {
    client.on("assets", ({ url, key, version }) => void this.follow(url, key, version));
    this.want("models/avatar.vox", 0, (bytes) => view.avatars.setFigure(figureFromVox(bytes)));
    client.on("types", () => {
      const types = client.game.types();
      view.setTypes(types);
      types.forEach(({ name, height }, id) => {
        // Anew, since a reload may have given the name another id.
        const path = `models/${name}.vox`;
        this.wanted.get(path)?.request?.cancel();
        this.wanted.delete(path);
        this.want(path, 0, (bytes) => view.herds[id]?.setFigure(figureFromVox(bytes, height)));
      });
    });
  }

  notice(node: MeshNode, { opaque, translucent, smooth }: ChunkMesh): void {
    const { x = 0, y = 0, z = 0 } = this.client.player() ?? {};
    const middle = (along: number) => (along + 0.5) * (CHUNK_SIDE << node.level);
    const metres = Math.hypot(middle(node.x) - x, middle(node.y) - y, middle(node.z) - z);
    const ids = new Set<number>();
    for (const words of [opaque, translucent]) {
      for (let at = 1; at < words.length; at += WORDS_PER_QUAD) ids.add((words[at] ?? 0) & 0xffff);
    }
    for (let at = 2; at < smooth.length; at += WORDS_PER_SMOOTH_QUAD) ids.add((smooth[at] ?? 0) & 0xff);
    const { palette } = this.view;
    for (const id of ids) {
      const name = palette.materials[id]?.name.replace(/\[.*/, "");
      if (name === undefined || name.startsWith("#")) continue;
      this.want(`materials/${name.replace(":", "/")}.png`, metres, async (bytes) => {
        const face = await pixelsOf(bytes);
        palette.setTexture(name, { top: face, side: face, bottom: face });
      });
    }
  }

  private want(name: string, metres: number, use: Wanted["use"]): void {
    const known = this.wanted.get(name);
    if (known === undefined) {
      this.wanted.set(name, this.fetch(name, { metres, use }));
    } else if (metres < known.metres) {
      known.metres = metres;
      known.request?.setPriority({ rank: metres });
    }
  }

  private fetch(name: string, wanted: Wanted): Wanted {
    wanted.request?.cancel();
    wanted.request = this.assets?.request(name, { rank: wanted.metres });
    // Most worlds lack most of these names, and the placeholder then stays.
    wanted.request?.done
      .then(wanted.use, () => undefined)
      .catch((error: unknown) => console.warn(`The asset ${name} cannot be used:`, error));
    return wanted;
  }

  private async follow(url: string, key: Uint8Array, version: number): Promise<void> {
    const source = `${url} ${key.join()}`;
    if (source !== this.source) {
      this.source = source;
      this.assets?.close();
      this.assets = undefined;
      this.assets = await Assets.open({ url, key });
      const fetchAll = () => this.wanted.forEach((wanted, name) => this.fetch(name, wanted));
      this.assets.on("version", fetchAll);
      // It opens at the version of the last visit, and tells only of later ones.
      fetchAll();
    }
    this.assets?.refresh(version);
  }
}
