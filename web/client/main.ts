import { connect } from "worldhold";
import { Game } from "./game.js";
import { holdIdentity, takeIdentity } from "./identity.js";
import { View } from "./render/view.js";
import { find } from "./ui/dom.js";
import { setUpDetail, setUpName } from "./ui/menu.js";
import { showFailure, showState } from "./ui/messages.js";

declare global {
  /** For the browser's console, and for tests. */
  var game: Game | undefined;
}

async function start(): Promise<void> {
  const query = new URLSearchParams(location.search);
  const detail = setUpDetail(query.get("detail"));
  const canvas = find("world", HTMLCanvasElement);
  const antialias = detail.current.pixelRatioMax >= 1;
  const context = canvas.getContext("webgl2", { alpha: false, antialias, powerPreference: "high-performance" });
  if (context === null) {
    showFailure(
      "This browser cannot draw the world",
      "it has no WebGL 2: turn on hardware acceleration, or try another",
    );
    return;
  }
  const view = new View(canvas, context);

  const identity = takeIdentity();
  setUpName(identity.name);
  // A little apart, so that two newcomers see each other.
  const spawn: [number, number] = [Math.round(Math.random() * 10 - 5), Math.round(Math.random() * 10 - 5)];
  const client = await connect({ url: new URL(".", location.href).href, ...identity, spawn, thin: query.has("thin") });
  holdIdentity(identity, client);
  client.on("state", showState);
  globalThis.game = new Game(client, view, canvas, detail);
}

start().catch((error: unknown) => {
  const tooOld = error instanceof WebAssembly.CompileError;
  showFailure("The game could not start", tooOld ? "this browser lacks WebAssembly SIMD: update it" : String(error));
});
