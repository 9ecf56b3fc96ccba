import type { Client } from "worldhold";
import type { Controls } from "../controls.js";
import { element, find } from "./dom.js";
import { reportRefusal } from "./item-grid.js";

const EVERY_MS = 200;

interface Binding {
  key: string;
  action: string;
  help: string;
}

function isBinding(value: unknown): value is Binding {
  const { key, action, help } = Object(value) as Partial<Record<keyof Binding, unknown>>;
  return typeof key === "string" && /^[A-Z]$/.test(key) && typeof action === "string" && typeof help === "string";
}

/** In a world with a game: the player's fields, and the keys that the game names in its fact "controls". */
export function setUpGamePanel(client: Client, controls: Controls): void {
  const panel = find("game-panel", HTMLElement);
  let bindings: Binding[] = [];
  const taken = new Set<string>();

  const rebind = () => {
    const named = client.game.fact("controls");
    bindings = (Array.isArray(named) ? named : [])
      .filter(isBinding)
      .filter(({ key }) => taken.has(key) || !controls.isBound(`Key${key}`));
    for (const { key } of bindings) {
      taken.add(key);
      controls.bind(`Key${key}`, () => {
        const binding = bindings.find((each) => each.key === key);
        if (binding) reportRefusal(client.game.act(binding.action));
      });
    }
  };
  client.on("fact", ({ key }) => {
    if (key === "controls") rebind();
  });

  setInterval(() => {
    const player = client.player();
    const fields = Object.entries(player ? client.game.fieldsOf(player) : {});
    panel.replaceChildren(
      ...fields.flatMap(([name, value]) => [
        element("dt", "", `${Math.round(value * 100) / 100}`),
        element("dd", "", name),
      ]),
      ...bindings.flatMap(({ key, help }) => [element("dt", "", element("kbd", "", key)), element("dd", "", help)]),
    );
    panel.hidden = panel.childElementCount === 0;
  }, EVERY_MS);
}
