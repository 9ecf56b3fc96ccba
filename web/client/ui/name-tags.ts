import type { Client, Entity, Pos } from "worldhold";
import type { View } from "../render/view.js";
import { element, find } from "./dom.js";

const TAGS_MAX = 16;
const RANGE_METRES = 48;
const HEIGHT_METRES = 2;

/** The names over the nearest players on the screen. */
export class NameTags {
  private readonly tags = Array.from({ length: TAGS_MAX }, () => element("bdi", "tag"));

  constructor(
    private readonly client: Client,
    private readonly view: View,
  ) {
    // The nearest comes last, and so lies on top.
    find("tags", HTMLElement).append(...[...this.tags].reverse());
  }

  update(entities: Entity[], eye: Pos): void {
    const shown: { id: number; metres: number; x: number; y: number }[] = [];
    for (const { id, x, y, z } of entities) {
      const metres = Math.hypot(x - eye.x, y - eye.y, z - eye.z);
      const onScreen = metres < RANGE_METRES ? this.view.project({ x, y: y + HEIGHT_METRES, z }) : undefined;
      if (onScreen) shown.push({ id, metres, ...onScreen });
    }
    shown.sort((a, b) => a.metres - b.metres);
    this.tags.forEach((tag, index) => {
      const owner = shown[index];
      const name = owner ? this.client.nameOf(owner.id) : "";
      tag.hidden = name === "";
      if (tag.textContent !== name) tag.textContent = name;
      if (!owner) return;
      const scale = Math.min(0.65 + 4 / owner.metres, 1.15);
      tag.style.transform = `translate(${owner.x}px, ${owner.y}px) translate(-50%, -100%) scale(${scale})`;
    });
  }
}
