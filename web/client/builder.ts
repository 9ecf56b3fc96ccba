import { AIR, type Brush, type Client, type Pos, type Target } from "worldhold";
import type { Controls } from "./controls.js";
import type { Hotbar } from "./ui/hotbar.js";
import type { Inventory } from "./ui/inventory.js";
import { reportRefusal } from "./ui/item-grid.js";
import { toast } from "./ui/messages.js";

/** For a button that is held. It stays under the rate that a server allows by default. */
const REPEAT_MS = 220;

interface Tip {
  name: string;
  /** None for blocks. */
  shape?: Brush["shape"];
  paints?: boolean;
}

const BLOCKS: Tip = { name: "blocks" };
/** What a player of a smooth world chooses among. */
const TIPS: Tip[] = [
  { name: "round brush", shape: "sphere" },
  { name: "square brush", shape: "box" },
  { name: "smoothing brush", shape: "smooth" },
  { name: "paint brush", shape: "sphere", paints: true },
  BLOCKS,
];

/** Digs, places, sculpts and picks. */
export class Builder {
  private readonly tools = new Map([
    ["Mouse0", () => this.dig()],
    ["KeyQ", () => this.dig()],
    ["Mouse2", () => this.place()],
    ["KeyE", () => this.place()],
  ]);
  private usedAt = 0;
  private tipIndex = 0;
  private radius = 2;

  constructor(
    private readonly client: Client,
    private readonly controls: Controls,
    private readonly hotbar: Hotbar,
    private readonly inventory: Inventory,
  ) {
    for (const [code, tool] of this.tools) controls.bind(code, () => this.use(tool));
    controls.bind("Mouse1", () => {
      const target = client.aim();
      if (target) hotbar.hold(target.material);
    });
    controls.bind("Backslash", () => this.changeTip(1, 0));
    controls.bind("BracketLeft", () => this.changeTip(0, -0.5));
    controls.bind("BracketRight", () => this.changeTip(0, 0.5));
    client.on("state", () => document.body.classList.toggle("smooth", this.radiusMax > 0));
  }

  /** What a click would change. */
  cursor(): { target?: Pos; brush?: Brush } {
    const target = this.client.aim();
    const brush = this.brushAt(target);
    return brush ? { brush } : { target: target?.isGround ? target.beside : target?.voxel };
  }

  /** Call it each frame. */
  repeat(): void {
    for (const [code, tool] of this.tools) {
      if (this.controls.isHeld(code) && performance.now() - this.usedAt > REPEAT_MS) this.use(tool);
    }
  }

  private use(tool: () => void): void {
    this.usedAt = performance.now();
    tool();
  }

  private get radiusMax(): number {
    return this.client.player()?.brushMetres ?? 0;
  }

  private get tip(): Tip {
    return (this.radiusMax > 0 ? TIPS[this.tipIndex] : undefined) ?? BLOCKS;
  }

  private changeTip(steps: number, metres: number): void {
    if (this.radiusMax === 0) return;
    this.tipIndex = (this.tipIndex + steps) % TIPS.length;
    this.radius = Math.min(Math.max(this.radius + metres, 0.5), this.radiusMax);
    toast(this.tip === BLOCKS ? BLOCKS.name : `${this.tip.name}, ${2 * this.radius} m across`);
  }

  private brushAt(target: Target | undefined): Brush | undefined {
    const { shape } = this.tip;
    if (!target?.isGround || shape === undefined) return undefined;
    return { ...target.point, shape, radius: Math.min(this.radius, this.radiusMax) };
  }

  private dig(): void {
    const target = this.client.aim();
    const brush = this.brushAt(target);
    if (brush) reportRefusal(this.client.sculpt({ ...brush, mode: "dig" }));
    else if (target) this.edit(target.voxel, AIR);
  }

  private place(): void {
    const [target, material] = [this.client.aim(), this.hotbar.held];
    const brush = this.brushAt(target);
    if (brush)
      reportRefusal(this.client.sculpt({ ...brush, mode: this.tip.paints ? "paint" : "add", material: material?.id }));
    else if (target && this.hotbar.palette.materials[target.material]?.name === "chest")
      this.inventory.openChest(target.voxel);
    else if (target && material && (target.room || !material.solid)) this.edit(target.beside, material.id);
  }

  private edit(pos: Pos, material: number): void {
    reportRefusal(this.client.edit(pos, material));
  }
}
