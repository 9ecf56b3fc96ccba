import { find } from "../client/ui/dom";
import { type Area, Tiles } from "./tiles";
import { prepare } from "./widgets";

export type Online = [name: string, x: number, y: number, z: number];
export type Heat = [x: number, z: number, changes: number];
export interface Cluster {
  region_metres: number;
  servers: { id: number; regions: [number, number][] }[];
}

const NAMES_SHOWN_MAX = 40;

/** The world from above, with -z at the top. Dragging moves it, and the wheel zooms. */
export class WorldMap {
  readonly tiles = new Tiles(() => this.redraw());
  players: Online[] = [];
  heat = { metres: 1, cells: [] as Heat[] };
  cluster?: Cluster;
  box?: Area;

  private readonly canvas = find("map", HTMLCanvasElement);
  private readonly drawButton = find("draw", HTMLButtonElement);
  private centre = { x: 0, z: 0 };
  private scale = 3;
  private drag?: { x: number; z: number; draws: boolean; moved: boolean };
  private due = false;

  constructor(private readonly listener: { boxDrawn: (box: Area) => void; playerPicked: (name: string) => void }) {
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = {
        ...this.placeOf(event),
        draws: event.shiftKey || this.drawButton.ariaPressed === "true",
        moved: false,
      };
    });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.release(event));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(2 ** (-event.deltaY / 300), this.placeOf(event));
    });
    find("zoom-in", HTMLElement).addEventListener("click", () => this.zoom(2));
    find("zoom-out", HTMLElement).addEventListener("click", () => this.zoom(0.5));
    this.drawButton.addEventListener(
      "click",
      () => (this.drawButton.ariaPressed = String(this.drawButton.ariaPressed !== "true")),
    );
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** The size of cell in which edits are best shown just now. */
  get heatMetres(): number {
    return 2 ** Math.max(0, Math.ceil(Math.log2(3 / this.scale)));
  }

  get view(): Area {
    const [across, down] = [this.canvas.clientWidth / this.scale / 2, this.canvas.clientHeight / this.scale / 2];
    return {
      x0: this.centre.x - across,
      z0: this.centre.z - down,
      x1: this.centre.x + across,
      z1: this.centre.z + down,
    };
  }

  goTo(x: number, z: number): void {
    this.centre = { x, z };
    this.redraw();
  }

  redraw(): void {
    if (this.due) return;
    this.due = true;
    requestAnimationFrame(() => {
      this.due = false;
      this.draw();
    });
  }

  private placeOf(event: MouseEvent): { x: number; z: number } {
    return { x: this.view.x0 + event.offsetX / this.scale, z: this.view.z0 + event.offsetY / this.scale };
  }

  private zoom(factor: number, about = this.centre): void {
    const scale = Math.min(32, Math.max(1 / 64, this.scale * factor));
    const shrink = this.scale / scale;
    this.scale = scale;
    this.goTo(about.x + (this.centre.x - about.x) * shrink, about.z + (this.centre.z - about.z) * shrink);
  }

  private move(event: PointerEvent): void {
    const { x, z } = this.placeOf(event);
    find("pointer", HTMLElement).textContent = `x ${Math.floor(x)}, z ${Math.floor(z)}`;
    const { drag } = this;
    if (!drag) return;
    drag.moved = true;
    if (!drag.draws) {
      this.goTo(this.centre.x + drag.x - x, this.centre.z + drag.z - z);
      return;
    }
    this.box = { x0: Math.min(x, drag.x), z0: Math.min(z, drag.z), x1: Math.max(x, drag.x), z1: Math.max(z, drag.z) };
    this.redraw();
  }

  private release(event: PointerEvent): void {
    const { x, z } = this.placeOf(event);
    const picked = this.players.find((player) => Math.hypot(player[1] - x, player[3] - z) * this.scale < 8);
    if (this.drag?.draws && this.drag.moved && this.box) this.listener.boxDrawn(this.box);
    if (!this.drag?.moved && picked) this.listener.playerPicked(picked[0]);
    this.drag = undefined;
    this.drawButton.ariaPressed = "false";
  }

  private draw(): void {
    const context = prepare(this.canvas);
    const { view, scale } = this;
    // In whole pixels, so that no seam shows between two tiles.
    const rectangle = (x: number, z: number, width: number, depth = width): [number, number, number, number] => {
      const [left, top] = [Math.round((x - view.x0) * scale), Math.round((z - view.z0) * scale)];
      return [
        left,
        top,
        Math.round((x + width - view.x0) * scale) - left,
        Math.round((z + depth - view.z0) * scale) - top,
      ];
    };
    const label = (text: string, left: number, top: number) => {
      context.strokeText(text, left, top);
      context.fillText(text, left, top);
    };
    context.imageSmoothingEnabled = scale < 1;
    context.font = "12px system-ui";
    context.lineJoin = "round";
    this.tiles.draw(view, scale, (image, x, z, side) => context.drawImage(image, ...rectangle(x, z, side)));

    for (const [x, z, changes] of this.heat.cells) {
      context.fillStyle = `rgb(255 92 46 / ${Math.min(0.9, 0.45 + Math.log2(changes) / 16)})`;
      context.fillRect(...rectangle(x, z, this.heat.metres));
    }
    const side = this.cluster?.region_metres ?? 0;
    for (const { id, regions } of this.cluster?.servers ?? []) {
      for (const [x, z] of regions) {
        const place = rectangle(x * side, z * side, side);
        context.fillStyle = `hsl(${id * 137} 90% 60% / 0.2)`;
        context.fillRect(...place);
        context.strokeStyle = context.fillStyle = `hsl(${id * 137} 90% 70%)`;
        context.strokeRect(...place);
        context.strokeStyle = "#000";
        if (place[2] > 56) label(`server ${id}`, place[0] + 4, place[1] + 14);
      }
    }

    const seen = this.players.filter(([, x, , z]) => x > view.x0 && x < view.x1 && z > view.z0 && z < view.z1);
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#000c", lineWidth: 2.5 });
    for (const [name, x, , z] of seen) {
      const [left, top] = rectangle(x + 0.5, z + 0.5, 0);
      context.beginPath();
      context.arc(left, top, 3, 0, 2 * Math.PI);
      context.stroke();
      context.fill();
      if (seen.length <= NAMES_SHOWN_MAX) label(name, left + 7, top + 4);
    }
    context.strokeStyle = "#ffd66b";
    if (this.box)
      context.strokeRect(...rectangle(this.box.x0, this.box.z0, this.box.x1 - this.box.x0, this.box.z1 - this.box.z0));
  }
}

/** Of every height, as the admin API takes it. */
export function boxText({ x0, z0, x1, z1 }: Area): string {
  const limit = 2 ** 25;
  const inside = (at: number) => Math.min(limit - 1, Math.max(-limit, Math.floor(at)));
  return `${inside(x0)},${-limit},${inside(z0)}:${inside(x1)},${limit - 1},${inside(z1)}`;
}
