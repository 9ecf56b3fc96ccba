import { AIR, type Client, type Pos } from "worldhold";
import type { Controls } from "./controls.js";
import type { Hotbar } from "./ui/hotbar.js";
import type { Inventory } from "./ui/inventory.js";
import { reportRefusal } from "./ui/item-grid.js";

/** For a button that is held. It stays under the rate that a server allows by default. */
const REPEAT_MS = 220;

/** Digs, places and picks. */
export class Builder {
  private readonly tools = new Map([
    ["Mouse0", () => this.dig()],
    ["KeyQ", () => this.dig()],
    ["Mouse2", () => this.place()],
    ["KeyE", () => this.place()],
  ]);
  private usedAt = 0;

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

  private dig(): void {
    const target = this.client.aim();
    if (target) this.edit(target.voxel, AIR);
  }

  private place(): void {
    const [target, material] = [this.client.aim(), this.hotbar.held];
    if (target && this.hotbar.palette.materials[target.material]?.name === "chest")
      this.inventory.openChest(target.voxel);
    else if (target && material && (target.room || !material.solid)) this.edit(target.beside, material.id);
  }

  private edit(pos: Pos, material: number): void {
    reportRefusal(this.client.edit(pos, material));
  }
}
