import type { Item, Material } from "worldhold";
import type { Controls } from "../controls.js";
import { browserMemory } from "../memory.js";
import type { Palette } from "../render/palette.js";
import { element, find } from "./dom.js";
import { iconOf } from "./icon.js";

const STORED = "worldhold.1.hotbar";
const STARTERS = ["planks", "brick", "cobble", "stone", "glass", "wood", "leaves", "sand", "lamp"];
/** A touchpad sends a stream of small steps where a wheel sends one. */
const WHEEL_STEP_PIXELS = 50;

/** Nine materials at hand, one of them held. They are remembered by name, since ids differ from world to world. */
export class Hotbar {
  private readonly names: string[];
  private slot = 0;
  private stock: Item[] | undefined;

  constructor(
    controls: Controls,
    readonly palette: Palette,
  ) {
    const stored = browserMemory.get(STORED);
    this.names = STARTERS.map((starter, slot) => (Array.isArray(stored) ? String(stored[slot]) : starter));
    this.names.forEach((_, slot) => controls.bind(`Digit${slot + 1}`, () => this.select(slot)));
    let scrolled = 0;
    addEventListener("wheel", (event) => {
      if (!controls.captured) return;
      scrolled += event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_STEP_PIXELS);
      if (Math.abs(scrolled) < WHEEL_STEP_PIXELS) return;
      this.select((this.slot + Math.sign(scrolled) + this.names.length) % this.names.length);
      scrolled = 0;
    });
    palette.addEventListener("change", () => this.draw());
  }

  get held(): Material | undefined {
    return this.materialIn(this.slot);
  }

  /** Goes to the material's slot, or puts it into the current one. */
  hold(id: number): void {
    const name = this.palette.materials[id]?.name;
    if (name === undefined) return;
    if (!this.names.includes(name)) this.names[this.slot] = name;
    browserMemory.set(STORED, this.names);
    this.draw();
    this.select(this.names.indexOf(name));
  }

  /** Where building costs items: shows how many there are of each, and brings new kinds into the slots that are empty. */
  setStock(stock: Item[]): void {
    this.stock = stock;
    for (const { kind } of stock) {
      const free = this.names.findIndex((name) => this.countOf(name) === 0);
      const isMaterial = this.palette.materials.some(({ name }) => name === kind);
      if (isMaterial && free >= 0 && !this.names.includes(kind)) this.names[free] = kind;
    }
    this.draw();
  }

  private countOf(name: string | undefined): number | undefined {
    return this.stock && (this.stock.find(({ kind }) => kind === name)?.amount ?? 0);
  }

  private materialIn(slot: number): Material | undefined {
    const named = (name: string | undefined) => this.palette.materials.find((material) => material.name === name);
    return named(this.names[slot]) ?? named(STARTERS[slot]);
  }

  private select(slot: number): void {
    this.slot = slot;
    [...find("slots", HTMLElement).children].forEach((each, index) => each.classList.toggle("held", index === slot));
    find("held-name", HTMLElement).textContent = this.held?.name ?? "";
  }

  private draw(): void {
    const slots = this.names.map((_, slot) => {
      const material = this.materialIn(slot);
      const count = this.countOf(material?.name);
      const item = element(
        "li",
        count === 0 ? "lacking" : "",
        material ? iconOf(material, this.palette) : "",
        element("small", "", `${slot + 1}`),
        count ? element("b", "", `${count}`) : "",
      );
      item.addEventListener("click", () => this.select(slot));
      return item;
    });
    find("slots", HTMLElement).replaceChildren(...slots);
    this.select(this.slot);
  }
}
