import type { Client } from "worldhold";
import { element, find } from "./dom.js";

const EVERY_MS = 500;

/** The overlay of figures. Returns a function to call for each frame that is drawn. */
export function setUpStats(client: Client): () => void {
  let frames = 0;
  let before = { ...client.status(), at: performance.now() };
  setInterval(() => {
    const now = { ...client.status(), at: performance.now() };
    const perSecond = (count: number) => (1000 * count) / (now.at - before.at);
    const kilobytes = (bytes: number) => `${(perSecond(bytes) / 1000).toFixed(1)} kB/s`;
    const player = client.player();
    const rows = {
      position: player ? [player.x, player.y + 0.01, player.z].map(Math.floor).join(",") : "",
      "others in view": `${client.entities().length}`,
      ping: now.state === "playing" ? `${Math.round(now.roundTripMs)} ms` : "offline",
      down: kilobytes(now.bytesReceived - before.bytesReceived),
      up: kilobytes(now.bytesSent - before.bytesSent),
      "unsaved edits": `${now.unsavedEdits}`,
      "frames a second": `${Math.round(perSecond(frames))}`,
    };
    const cells = Object.entries(rows).flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
    find("stats", HTMLElement).replaceChildren(...cells);
    [frames, before] = [0, now];
  }, EVERY_MS);
  return () => void frames++;
}
